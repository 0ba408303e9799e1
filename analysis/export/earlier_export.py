"""An export of real data is replaced only by a newer one of the same data."""

import csv
import io
import os
from contextlib import AbstractContextManager
from pathlib import Path

from facespace.analysis.export import bids
from facespace.analysis.trials.data import Data
from facespace.errors import FacespaceError
from facespace.files.ledger import checksum
from facespace.files.records import unescape
from facespace.files.text import read_text
from facespace.files.writer import Draft, earlier_output, writing
from facespace.study.withdrawals import NOT_REAL

COMMAND = "export"
DIGEST_LENGTH = 8


def source_name(data: Data, folder: Path) -> str:
    """The kind and the origin of the data, as recorded with their export in `folder`.

    The origin is known by the way to it from `folder`, so the two can be moved together. Only a
    digest of that way is kept, as exports are shared.
    """
    kind, source, folder = data.kind or "real", data.path.resolve(), folder.resolve()
    if data.study and source in (folder, *folder.parents):
        return f"{kind} sessions of this study"
    way = os.path.relpath(source, folder) if source.anchor == folder.anchor else source
    digest = checksum(Path(way).as_posix().encode(errors="replace"))[:DIGEST_LENGTH]
    return f"{kind} data ({digest})"


def replacing(data: Data, folder: Path) -> AbstractContextManager[Draft]:
    """The draft of an export of `data`, which takes the place of any earlier one in `folder`."""
    return writing(folder, COMMAND, source=source_name(data, folder))


def check_replaceable(data: Data, folder: Path) -> None:
    earlier = earlier_output(folder, COMMAND)
    files = [folder / name for name in earlier.files if (folder / name).is_file()]
    is_among_its_tables = not data.study and folder.resolve() == data.path.resolve()
    if is_among_its_tables:
        raise FacespaceError(
            f"`out` must name another folder: an export in {folder} would later be read as data."
        )
    if any(file.samefile(data.path) for file in files):
        raise FacespaceError(
            f"`out` must name another folder: an export to {folder} would replace {data.path}."
        )
    if not files or earlier.source.startswith(NOT_REAL):
        return
    if earlier.source:
        is_replaceable = earlier.source == source_name(data, folder)
    else:  # release 1 recorded no source, and the writer moves its files aside
        earlier_title = str(bids.earlier_description(folder).get("Name"))
        is_replaceable = not data.mark or bool(bids.MARK.search(earlier_title))
    if not is_replaceable:
        these = f"these {data.kind} data" if data.mark else "these data from another source"
        raise FacespaceError(
            f"`out` must name another folder: {folder} holds an export of real data, which {these} "
            "would replace. If you no longer need that export, delete it first."
        )


def holds_a_withdrawn_subject(data: Data, folder: Path) -> bool:
    """Whether the earlier export in `folder` lists anybody who has since withdrawn."""
    withdrawn = {row.subject for row in data.exclusions if row.reason == "withdrawn"}
    participants = folder / bids.PARTICIPANTS
    if not withdrawn or not participants.is_file():
        return False
    rows = csv.DictReader(io.StringIO(read_text(participants)), delimiter="\t", restval="")
    return any(unescape(row.get("subject", "")) in withdrawn for row in rows)
