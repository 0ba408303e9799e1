"""`facespace fetch london`: the Face Research Lab London Set, and its labels."""

import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pooch

from facespace.errors import FacespaceError
from facespace.files.text import PathLike
from facespace.files.writer import writing
from facespace.progress import ProgressCallback, report, reporting_to

CITATION = (
    "DeBruine, L. & Jones, B. (2017). Face Research Lab London Set. figshare. "
    "doi:10.6084/m9.figshare.5047666.v5. Licence: CC BY 4.0."
)
HOME = "https://doi.org/10.6084/m9.figshare.5047666.v5"
SERVER = "https://ndownloader.figshare.com/files"
PHOTOGRAPHS = "8541961"
PHOTOGRAPHS_CHECKSUM = "md5:236c1c94defbb34a79074b195841cfd6"
LABELS = "27397184"
LABELS_HEADER = b"face_id,"


@dataclass(frozen=True)
class Fetched:
    """Where a face set is, and how many photographs it has."""

    folder: Path
    count: int

    def __str__(self) -> str:
        return (
            f"{self.count} photographs, their templates and london_info.csv are in {self.folder}.\n"
            f"Please cite: {CITATION}"
        )


def fetch(name: str, folder: PathLike, *, progress: ProgressCallback | None = None) -> Fetched:
    """Download and verify a public face set.

    Parameters
    ----------
    name
        The set. The only one is "london", the Face Research Lab London Set.
    folder
        Where to put its photographs, templates and labels. No edited file is replaced.
    progress
        Called as the job goes on. It may raise `Cancelled`.

    Returns
    -------
    Fetched
        The `folder`, and the `count` of photographs. It prints the set's citation.

    Examples
    --------
    >>> facespace.fetch("london", "london").count
    102
    """
    if name.casefold() != "london":
        raise FacespaceError(f"There is no face set {name!r}. The only one is 'london'.")
    folder = Path(folder)
    with reporting_to(progress), writing(folder, "fetch") as draft:
        report("Downloading the London Set")
        try:
            files = _downloaded()
        except (OSError, ValueError) as error:
            cause = "failed" if isinstance(error, OSError) else "is not the published file"
            raise FacespaceError(
                f"The download from {SERVER} {cause}. Check the connection and try again, or get "
                f"the files by hand: open {HOME}, download neutral_front.zip and "
                f"london_faces_info.csv, and unpack the first into {folder}."
            ) from None
        for file, content in files.items():
            draft.write(file, content)
    return Fetched(folder, sum(file.endswith(".jpg") for file in files))


def _downloaded() -> dict[str, bytes]:
    """Each file's content, by its name. What is not as published raises ValueError."""
    pooch.get_logger().setLevel("WARNING")
    with tempfile.TemporaryDirectory() as cache:
        archive = pooch.retrieve(f"{SERVER}/{PHOTOGRAPHS}", PHOTOGRAPHS_CHECKSUM, path=cache)
        labels = Path(pooch.retrieve(f"{SERVER}/{LABELS}", None, path=cache)).read_bytes()
        if LABELS_HEADER not in labels.partition(b"\n")[0]:
            raise ValueError("these are not the labels")
        files = {"london_info.csv": labels}
        with zipfile.ZipFile(archive) as packed:
            for member in packed.namelist():
                path = PurePosixPath(member)
                if path.suffix in (".jpg", ".tem") and not path.name.startswith("."):
                    files[path.name] = packed.read(member)
    return files
