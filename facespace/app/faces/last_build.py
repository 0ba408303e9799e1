"""What the Faces screen shows of a study's last build. In a large study, it is slow to read."""

from dataclasses import dataclass
from pathlib import Path

import facespace
from facespace.app.kept import SPACE_FILES, Kept, palette_of
from facespace.stimuli.photos.corrections import CORRECTIONS_FILE
from facespace.stimuli.space.stored import Record
from facespace.stimuli.who import who_is_who
from facespace.study.folder import Study
from facespace.study.paper import is_original


@dataclass(frozen=True)
class LastBuild:
    record: Record
    who_is_who: list[str]
    pictures: int
    levels: list[int]
    originals: list[dict[str, str]]  # their rows of the manifest


def _read(folder: Path) -> LastBuild:
    space, study = palette_of(folder).space, Study(folder)
    rows = study.stimulus_set.rows
    originals = [row for row in rows if is_original(row)]
    return LastBuild(space.record, who_is_who(space), len(rows), study.levels, originals)


last_build_of = Kept(_read, *SPACE_FILES, "stimuli/manifest.csv")
review_of = Kept(facespace.review, *SPACE_FILES, CORRECTIONS_FILE)
