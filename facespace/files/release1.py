"""The files that release 1 wrote. It kept no ledger, so they are known by their names and signs."""

from contextlib import suppress
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.files.ledger import UNVERIFIED, file_checksum
from facespace.files.tables import read_table

REPORT_TABLES = (
    *("anova", "descriptives", "cell_means", "key_contrast", "pairwise", "simple_effects"),
    *("robustness", "assumptions", "speed_accuracy", "subjects", "counterbalancing"),
    *("exclusions", "rt_by_stimulus"),
)
REPORT_FIGURES = ("figure6", "rt_distributions", "subject_quality", "rt_by_image_error")
REPORT_FILES = [
    "index.html",
    "methods_and_results.txt",
    "figure6.pdf",
    *(f"{name}.csv" for name in REPORT_TABLES),
    *(f"{name}.svg" for name in REPORT_FIGURES),
]
EXPORT_FILES = [
    "trials.csv",
    "cell_means_wide.csv",
    "bids/participants.tsv",
    "bids/participants.json",
    "bids/task-matchtosample_beh.json",
    "bids/sub-*/beh/sub-*_task-matchtosample_beh.tsv",
]
# Files that no spreadsheet or text editor is likely to have saved, and that a command makes again.
BUILD_FILES = [
    "space/space.json",
    "space/faces.npz",
    "space/reference.png",
    "space/panel/[0-9][0-9][0-9][0-9].jpg",
    "space/views/[0-9][0-9][0-9][0-9].jpg",
    "stimuli/report.html",
    "stimuli/contact_sheet.png",
]
BUILD_TABLES = ["stimuli/manifest.csv", "stimuli/excluded.csv", "stimuli/cues.csv"]


def written_by_release_1(command: str, folder: Path) -> dict[str, str]:
    """The files that `command` of release 1 left in `folder`, with their checksums if known."""
    if command == "build" and (folder / "space/space.json").is_file():
        pictures = _listed_in_manifest(folder / "stimuli")
        return {
            **{f"stimuli/{name}": digest for name, digest in pictures.items()},
            **_as_they_are(folder, BUILD_FILES),
            **dict.fromkeys(_found(folder, BUILD_TABLES), UNVERIFIED),
        }
    if command == "simulate":
        return _as_they_are(folder, ["simulated/simulated-*.csv", "simulated/simulated-*.json"])
    if command == "analyse" and _holds(folder / "index.html", 'id="facespace-analysis"'):
        return dict.fromkeys(_found(folder, REPORT_FILES), UNVERIFIED)
    description = folder / "bids/dataset_description.json"
    if command == "export" and _holds(description, "Written by facespace export"):
        return dict.fromkeys(_found(folder, EXPORT_FILES), UNVERIFIED)
    if command == "tools":
        return _listed_in_manifest(folder)
    if command == "landmarks" and (folder / ".written").is_file():
        written = (folder / ".written").read_text("utf-8").split()
        templates = _as_they_are(folder, ["*.tem"])
        return {name: digest for name, digest in templates.items() if digest in written}
    return {}


def _found(folder: Path, patterns: list[str]) -> list[str]:
    paths: list[Path] = []
    for pattern in patterns:
        paths += folder.glob(pattern)
    return [path.relative_to(folder).as_posix() for path in paths]


def _as_they_are(folder: Path, patterns: list[str]) -> dict[str, str]:
    return {name: file_checksum(folder / name) for name in _found(folder, patterns)}


def _holds(path: Path, signature: str) -> bool:
    return path.is_file() and signature.encode() in path.read_bytes()


def _listed_in_manifest(folder: Path) -> dict[str, str]:
    if not (folder / "manifest.csv").is_file():
        return {}
    with suppress(FacespaceError, KeyError):
        table = read_table(folder / "manifest.csv", ["file", "sha256"])
        return dict(zip(table["file"], table["sha256"], strict=True))
    return {}
