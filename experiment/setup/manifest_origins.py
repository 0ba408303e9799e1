"""Looking up how an image was made, in the manifest of the set that it came from."""

from collections.abc import Iterable
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.files.tables import read_table
from facespace.study.origins import Origin
from facespace.study.paper import LEVEL_COLUMN
from facespace.study.stimulus_set import MANIFEST


def origins_by_checksum(images: Iterable[Path]) -> dict[str, Origin]:
    """What the manifests near these images record. A retouched image has another checksum."""
    folders = set()
    for image in images:
        folders.update([image.parent, image.parent.parent])  # a build has a subfolder for each mode
    origins = {}
    for folder in sorted(folders, key=lambda folder: (len(folder.parts), folder)):
        for row in _manifest_rows(folder):
            origins[row["sha256"]] = _origin(row)
    return origins


def _manifest_rows(folder: Path) -> list[dict[str, str]]:
    """A lab's own table of that name, readable or not, says nothing of an image's making."""
    if not (folder / MANIFEST).is_file():
        return []
    try:
        table = read_table(folder / MANIFEST, ["file", "sha256"])
    except FacespaceError:
        return []
    return table.to_dict("records") if "sha256" in table else []


def _origin(row: dict[str, str]) -> Origin:
    if "tool" in row:
        origin = Origin(*(row.get(name, "") for name in Origin._fields))
        moves = [name.removesuffix("_sd") for name in row if name.endswith("_sd") and row[name]]
        return origin._replace(moved_along=" ".join(moves))
    if "mode" in row and LEVEL_COLUMN in row:
        return Origin(tool="build")
    return Origin.from_row(row)  # from another study that `new` made
