"""A study of faces, and the experiments that were made from its pictures.

Each experiment is a whole study of its own. The app keeps them in the folder `experiments/`.
"""

import re
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.files.drafts import STUDY_FILE
from facespace.files.names import MAX_NAME_BYTES, file_stem
from facespace.files.text import PathLike, name_key
from facespace.study.stimulus_set import MANIFEST

EXPERIMENTS = "experiments"
# Windows keeps these names for devices, with any ending.
DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def home_of(study: PathLike) -> Path:
    """The study that holds this one among its experiments, or else this one."""
    folder = Path(study)
    is_held = folder.parent.name == EXPERIMENTS and (folder.parent.parent / STUDY_FILE).is_file()
    return folder.parent.parent if is_held else folder


def family_of(study: PathLike) -> list[Path]:
    """The home of this study, and then all of that home's experiments."""
    home = home_of(study)
    experiments = (home / EXPERIMENTS).glob(f"[!.]*/{STUDY_FILE}")
    return [home, *sorted(settings_file.parent for settings_file in experiments)]


def sets_of(study: PathLike) -> list[Path]:
    """The folders of pictures that the face tools have made in this study's home."""
    manifests = (home_of(study) / "tools").rglob(MANIFEST)
    return sorted(manifest.parent for manifest in manifests)


def folder_for_experiment(study: PathLike, name: str) -> Path:
    """Where a new experiment of this name goes. A name that is in use is refused."""
    name = name.strip()
    if not name or file_stem(name) != name or name.endswith(".") or DEVICE.fullmatch(name):
        raise FacespaceError(
            f"Give a `name` that a folder can have, such as preference: up to {MAX_NAME_BYTES} "
            'letters, with none of / \\ : * ? " < > |, and no full stop at either end.'
        )
    experiments = home_of(study) / EXPERIMENTS
    if name_key(name) in {name_key(path.name) for path in experiments.glob("*")}:
        raise FacespaceError(f"{experiments} already has a {name}. Choose another `name`.")
    return experiments / name
