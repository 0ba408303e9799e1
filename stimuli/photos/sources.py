"""Finding the photographs in a folder, their templates, and the names of their faces."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.files.drafts import STUDY_FILE
from facespace.files.images import SUFFIXES, USUAL_SUFFIXES, is_image
from facespace.files.ledger import file_checksum
from facespace.files.text import name_key
from facespace.parallel import parallel_map
from facespace.stimuli.photos import templates
from facespace.stimuli.photos.corrections import Correction, Corrections
from facespace.stimuli.photos.points import Points
from facespace.stimuli.photos.reading import read_photograph
from facespace.stimuli.photos.unusable import BadTemplate, Unusable

# Pillow opens some of these, but finds only a thumbnail in them.
RAW_SUFFIXES = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mos"),
    *(".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srw"),
}
# Documents, data, sound and film, which nobody expects to become stimuli.
UNRELATED_SUFFIXES = {
    *(".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods", ".numbers", ".doc", ".docx", ".odt"),
    *(".pdf", ".ppt", ".pptx", ".db", ".ini", ".lnk", ".mat", ".npy", ".npz", ".h5", ".sav"),
    *(".rds", ".rdata", ".wav", ".mp3", ".mp4", ".mov", ".avi", ".mpg"),
}
MAX_NAME_BYTES = 230  # file systems allow 255, and a stimulus's name adds to its face's


@dataclass(frozen=True)
class Source:
    """A photograph, the name of its face, the template beside it, and the user's correction."""

    path: Path
    name: str
    template: Path | None = None
    sha256: str = ""
    correction: Correction | None = None

    @property
    def points(self) -> Points:
        """The named points that the user has placed, which stand in for any template."""
        return self.correction.points if self.correction else {}

    @property
    def is_marked(self) -> bool:
        """Whether a user has said where its face is."""
        return bool(self.template or self.points)

    def is_told_from(self, other: "Source") -> bool:
        """Whether the user has said how it is related to `other`, which is then no copy of it."""
        if self.correction is None:
            return False
        return other.sha256 in (*self.correction.same_as, *self.correction.not_same_as)


@dataclass(frozen=True)
class Found:
    """Photographs in the order of their names, and why other files that may matter are not used."""

    sources: list[Source]
    passed_over: dict[Path, str]


def find_photographs(photos: Path) -> Found:
    """The photographs in and below a folder, or the one photograph that is named."""
    if photos.is_file():
        beside = [path for path in sorted(photos.parent.iterdir()) if _key(path) == _key(photos)]
        return Found([Source(photos, photos.stem, _pair([photos], beside, {}).get(photos))], {})

    files, passed_over = list_files(photos)
    images, others = [], []
    for path in files:
        if not _is_photograph(path):
            others.append(path)
        elif _is_a_usable_name(path.relative_to(photos).as_posix()):
            images.append(path)
        else:
            passed_over[path] = "its name is too long, or has damaged letters. Rename it."
    images = _one_of_each_stem(images, passed_over)
    template_of = _pair(images, others, passed_over)
    stems = {_key(path) for path in images}
    for path in others:
        reason = None if templates.is_template(path) else _why_not_read(path, stems)
        if reason:
            passed_over[path] = reason
    names = _face_names(images, photos)
    sources = [Source(path, names[path], template_of.get(path)) for path in images]
    return Found(sorted(sources, key=lambda source: name_key(source.name)), passed_over)


def list_files(folder: Path) -> tuple[list[Path], dict[Path, str]]:
    """The files in and below `folder`, but for hidden ones and studies, and what cannot be seen."""
    if not folder.is_dir():
        raise FacespaceError(f"{folder} is not a folder. Check the path.")
    files, unseen = [], {}

    def note_closed_folder(error: OSError) -> None:
        unseen[Path(error.filename)] = "you may not open this folder."

    for parent, subfolders, names in os.walk(folder, onerror=note_closed_folder):
        for name in list(subfolders):
            path = Path(parent, name)
            if name.startswith((".", "__MACOSX")) or os.path.lexists(path / STUDY_FILE):
                subfolders.remove(name)
            elif path.is_symlink():
                unseen[path] = "a link to a folder is not followed. Copy its photographs here."
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            if os.path.isfile(path):  # noqa: PTH113 (pathlib's raises if access is denied)
                files.append(path)
            else:
                unseen[path] = "unreadable: a broken link, or not a file. Copy it again."
    return sorted(files), unseen


def relative_name(path: Path, photos: Path) -> str:
    """A file's name as a study stores it. Damaged letters become question marks."""
    return path.relative_to(photos).as_posix().encode(errors="replace").decode()


def _is_a_usable_name(name: str) -> bool:
    try:
        return len(name.encode()) <= MAX_NAME_BYTES
    except UnicodeEncodeError:  # a ZIP file from another system can leave such names
        return False


def _key(path: Path) -> tuple[Path, str]:
    """What a photograph shares with its template: the folder and the stem."""
    return path.parent, name_key(path.stem)


def _is_photograph(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in SUFFIXES:
        return True
    return suffix not in RAW_SUFFIXES and not templates.is_template(path) and is_image(path)


def _one_of_each_stem(images: list[Path], passed_over: dict[Path, str]) -> list[Path]:
    """The images, less any such as `anna.psd` that lies beside a usual one such as `anna.jpg`."""
    by_stem = defaultdict(list)
    for path in images:
        if path.suffix.lower() in SUFFIXES:
            by_stem[_key(path)].append(path)
    for paths in by_stem.values():
        if len(paths) == 1:
            continue
        rank = {path: (is_image(path), path.suffix.lower() in USUAL_SUFFIXES) for path in paths}
        best = max(paths, key=rank.__getitem__)
        for path in paths:
            if rank[path] < rank[best] or (path != best and not is_image(path)):
                passed_over[path] = f"{best.name} has the same stem, and is used in its place."
    return [path for path in images if path not in passed_over]


def _pair(images: list[Path], files: list[Path], passed_over: dict[Path, str]) -> dict[Path, Path]:
    """Each image's template, among `files`. A `.tem` file comes before a `.pts` file."""
    image_with = {_key(path): path for path in images}
    template_of: dict[Path, Path] = {}
    candidates = [path for path in files if templates.is_template(path)]
    for path in sorted(candidates, key=lambda path: path.suffix.lower() != ".tem"):
        image = image_with.get(_key(path))
        if image is None:
            passed_over[path] = (
                "this template has no photograph. Put it beside one, with the same stem."
            )
        elif image in template_of:
            passed_over[path] = f"the template {template_of[image].name} is used in its place."
        else:
            template_of[image] = path
    return template_of


def _why_not_read(path: Path, stems: set[tuple[Path, str]]) -> str | None:
    """What to say of a file that is no image and no template. None if it cannot be meant as one."""
    suffix = path.suffix.lower()
    is_misnamed = templates.is_template(Path(path.stem))  # as Notepad saves it: anna.tem.txt
    if is_misnamed or (suffix == ".txt" and _key(path) in stems and _holds_points(path)):
        return "a template's name must end in .tem or .pts. Rename it."
    if suffix in RAW_SUFFIXES:
        return "a camera's raw file is not read. Export it as JPEG, PNG or TIFF."
    if suffix in UNRELATED_SUFFIXES or _is_text(path):
        return None
    return "not an image that can be read. If it holds a photograph, save that as JPEG or PNG."


def _holds_points(path: Path) -> bool:
    try:
        templates.read_template(path)
    except BadTemplate:
        return False
    return True


def _is_text(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return b"\0" not in file.read(4096)
    except OSError:
        return False


def _face_names(images: list[Path], photos: Path) -> dict[Path, str]:
    """Each image's stem, with its folders in front if the stem occurs in another folder too."""
    count_in_folder = Counter(_key(path) for path in images)
    stems = {}
    for path in images:  # in subject01.happy and subject01.sad, the suffix is part of the name
        needs_suffix = count_in_folder[_key(path)] > 1 and path.suffix.lower() not in SUFFIXES
        stems[path] = path.name if needs_suffix else path.stem
    count_in_set = Counter(name_key(stem) for stem in stems.values())

    names: dict[Path, str] = {}
    first_named: dict[str, Path] = {}
    for path, stem in stems.items():
        folders = path.relative_to(photos).parent.parts if count_in_set[name_key(stem)] > 1 else ()
        names[path] = "_".join([*folders, stem])
        other = first_named.setdefault(name_key(names[path]), path)
        if other != path:
            raise FacespaceError(
                f"{other} and {path} have the same stem, {names[path]!r}, which is the face's "
                "name. Rename or remove one of them."
            )
    return names


def checksums(sources: Sequence[Source]) -> dict[Path, str]:
    """The checksum of each photograph and template. A file that cannot be read has none."""

    def checksum_if_readable(path: Path) -> str:
        try:
            return file_checksum(path)
        except OSError:
            return ""

    paths = [source.path for source in sources]
    paths += [source.template for source in sources if source.template]
    found = zip(paths, parallel_map(checksum_if_readable, paths), strict=True)
    return {path: checksum for path, checksum in found if checksum}


def without_copies(found: Found, checksum_of: dict[Path, str], photos: Path) -> Found:
    """Pass over exact copies. The one with a template stays, or else that with the shorter name."""
    originals: dict[str, Path] = {}
    copies = {}
    for source in sorted(found.sources, key=lambda s: (s.template is None, len(s.name))):
        if source.path in checksum_of:
            original = originals.setdefault(checksum_of[source.path], source.path)
            if original != source.path:
                name = relative_name(original, photos)
                copies[source.path] = f"duplicate of {name}. Keep one of them."
    distinct = [source for source in found.sources if source.path not in copies]
    return Found(distinct, found.passed_over | copies)


def with_corrections(found: Found, checksum_of: dict[Path, str], corrections: Corrections) -> Found:
    """Each source with its checksum and correction. Those left out by one are passed over."""
    sources, passed_over = [], dict(found.passed_over)
    for source in found.sources:
        sha256 = checksum_of.get(source.path, "")
        source = replace(source, sha256=sha256, correction=corrections.get(sha256))
        if source.correction and source.correction.leave_out:
            passed_over[source.path] = "you chose to leave it out."
        elif source.points and source.template:
            passed_over[source.template] = "the points that you placed are used in its place."
            sources.append(replace(source, template=None))
        else:
            sources.append(source)
    return Found(sources, passed_over)


def upright_size(path: Path) -> tuple[int, int] | None:
    """A photograph's width and height as a viewer shows it, or None if it cannot be read."""
    try:
        return read_photograph(path).size
    except Unusable:
        return None
