"""`corrections.json`: what a user has said about photographs, each known by its content alone."""

from pydantic import BaseModel, TypeAdapter, ValidationError, field_validator

from facespace.errors import FacespaceError
from facespace.files.text import read_text
from facespace.stimuli.photos.points import MEANINGS
from facespace.stimuli.space.frame import Point
from facespace.study.folder import Study

CORRECTIONS_FILE = "corrections.json"


class Correction(BaseModel, extra="forbid", allow_inf_nan=False):
    """All that was said of one photograph. Other photographs are named by their SHA-256."""

    file: str  # only for messages: a photograph that is renamed keeps its correction
    points: dict[str, Point] = {}  # in the upright photograph's pixels
    start: tuple[Point, Point, Point] | None = None  # its pupils and mouth, if it has points
    leave_out: bool = False
    same_as: list[str] = []
    not_same_as: list[str] = []

    @property
    def is_empty(self) -> bool:
        return not (self.points or self.leave_out or self.same_as or self.not_same_as)

    @field_validator("points")
    @classmethod
    def _known_names(cls, points: dict[str, Point]) -> dict[str, Point]:
        if not set(points) <= set(MEANINGS):
            raise ValueError("a point has an unknown name")
        return {name: points[name] for name in MEANINGS if name in points}


Corrections = dict[str, Correction]  # by the photograph's SHA-256
_FORMAT = TypeAdapter(Corrections)


def read_corrections(study: Study) -> Corrections:
    path = study.folder / CORRECTIONS_FILE
    if not path.exists():
        return {}
    try:
        return _FORMAT.validate_json(read_text(path))
    except ValidationError as error:
        raise FacespaceError(
            f"{path} is damaged ({error.errors()[0]['msg']}). Restore it from a backup, or delete "
            "it and correct the photographs again."
        ) from None


def as_json(corrections: Corrections) -> bytes:
    kept = {key: corrections[key] for key in sorted(corrections) if not corrections[key].is_empty}
    return _FORMAT.dump_json(kept, indent=1, exclude_defaults=True)
