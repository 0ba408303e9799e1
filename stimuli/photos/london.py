"""`facespace fetch london`: the Face Research Lab London Set, and its labels."""

import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pooch

from facespace.errors import FacespaceError
from facespace.files.text import PathLike, staged

CITATION = (
    "DeBruine, L. & Jones, B. (2017). Face Research Lab London Set. figshare. "
    "doi:10.6084/m9.figshare.5047666.v5. Licence: CC BY 4.0."
)
HOME = "https://doi.org/10.6084/m9.figshare.5047666.v5"
SERVER = "https://ndownloader.figshare.com/files"
PHOTOGRAPHS = ("8541961", "md5:236c1c94defbb34a79074b195841cfd6")
LABELS = "27397184"
LABELS_HEADER = b"face_id,"


@dataclass(frozen=True)
class Fetched:
    folder: Path
    count: int

    def __str__(self) -> str:
        return (
            f"{self.count} photographs, their templates and london_info.csv are in {self.folder}.\n"
            f"Please cite: {CITATION}"
        )


def fetch(name: str, folder: PathLike) -> Fetched:
    """Download and verify a public face set. The one set is "london"."""
    if name.casefold() != "london":
        raise FacespaceError(f"There is no face set {name!r}. Try: facespace fetch london DIR")
    folder = Path(folder)
    pooch.get_logger().setLevel("WARNING")
    with tempfile.TemporaryDirectory() as cache, staged(folder) as draft:
        try:
            archive = pooch.retrieve(f"{SERVER}/{PHOTOGRAPHS[0]}", PHOTOGRAPHS[1], path=cache)
            labels = Path(pooch.retrieve(f"{SERVER}/{LABELS}", None, path=cache)).read_bytes()
            if LABELS_HEADER not in labels[:20]:
                raise ValueError
        except (OSError, ValueError) as error:
            cause = "failed" if isinstance(error, OSError) else "is not the published file"
            raise FacespaceError(
                f"The download from {SERVER} {cause}. Check the connection and try again, or get "
                f"the files by hand: open {HOME}, download neutral_front.zip and "
                f"london_faces_info.csv, and unpack the first into {folder}."
            ) from None
        files = {"london_info.csv": labels}
        with zipfile.ZipFile(archive) as packed:
            for member in map(PurePosixPath, packed.namelist()):
                if member.suffix in (".jpg", ".tem") and not member.name.startswith("."):
                    files[member.name] = packed.read(str(member))
        for file, content in files.items():
            if (folder / file).exists() and (folder / file).read_bytes() != content:
                raise FacespaceError(f"{folder / file} would be overwritten. Name a new folder.")
            (draft / file).write_bytes(content)
    return Fetched(folder, sum(file.endswith(".jpg") for file in files))
