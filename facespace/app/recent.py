"""The studies that this user opened lately, and the folders that go with each.

A study holds no absolute path, so these are kept in the user's own configuration folder.
"""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs
from pydantic import BaseModel, TypeAdapter, ValidationError

MOST_STUDIES = 50


class Recent(BaseModel):
    study: Path
    photos: Path | None = None
    labels: Path | None = None
    face_column: str = ""  # of the labels


_RECENT_LIST = TypeAdapter(list[Recent])


def _file() -> Path:
    folder = os.environ.get("FACESPACE_CONFIG") or platformdirs.user_config_dir("facespace", False)
    return Path(folder) / "recent.json"


def studies() -> list[Recent]:
    """The latest first."""
    try:
        return _RECENT_LIST.validate_json(_file().read_bytes())
    except (OSError, ValidationError):
        return []


def recall(study: Path) -> Recent:
    study = study.resolve()
    for entry in studies():
        if entry.study == study:
            return entry
    return Recent(study=study)


def remember(study: Path, **what_goes_with_it: Path | str | None) -> None:
    """Put a study first, with any of its `photos`, `labels` and `face_column`."""
    entry = recall(study).model_copy(update=what_goes_with_it)
    others = [other for other in studies() if other.study != entry.study]
    _save([entry, *others])


def forget(study: Path) -> None:
    _save([entry for entry in studies() if entry.study != study])


def _save(entries: list[Recent]) -> None:
    with suppress(OSError):  # the list is a convenience, and no reason to stop anyone's work
        path = _file()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(_RECENT_LIST.dump_json(entries[:MOST_STUDIES], indent=1))
        draft.replace(path)
