"""Where a study's conditions come from: a table or a folder, with some rows chosen or crossed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.experiment.setup.conditions_table import (
    crossed,
    read_conditions,
    rows_meeting,
    tidied,
)
from facespace.experiment.setup.from_folder import (
    conditions_for_folder,
    descriptive_columns,
    images_in,
)
from facespace.experiment.setup.image_copies import locate_images
from facespace.experiment.setup.item_and_factors import columns_for_roles
from facespace.files.text import PathLike, name_key
from facespace.study.conditions import NO_ADAPTOR, ConditionsTable, as_number
from facespace.study.design import TaskName, level_text
from facespace.study.folder import Study
from facespace.study.stimulus_set import PART_COLUMNS


@dataclass(frozen=True)
class Source:
    """The keywords of `new` that decide the rows of the conditions table."""

    conditions: PathLike | None = None
    images: PathLike | None = None
    where: Sequence[str] = ()
    rotations: Sequence[float] = ()
    adaptors: Sequence[PathLike] = ()

    def table(self, task: TaskName, *, is_adaptive: bool = False) -> ConditionsTable:
        """The conditions, with no empty cell and with the full path of each image."""
        if self.conditions is not None and self.images is None:
            folder = Path(self.conditions).parent
            whole = read_conditions(Path(self.conditions), task)
            kept = {row: whole.rows[row] for row in rows_meeting(whole, self.where)}
            table = ConditionsTable(whole.source, kept)
        else:
            folder = self._folder()
            table = conditions_for_folder(folder, task, self.where, is_adaptive=is_adaptive)
        table = locate_images(tidied(table, task), task, folder)
        angles = [level_text(angle) for angle in self.rotations]
        table = crossed(table, "rotation", angles, "rotations")
        return crossed(table, "adaptor", [*map(_adaptor_path, self.adaptors)], "adaptors")

    def values_to_choose(self, task: TaskName) -> dict[str, list[str]]:
        """The columns by which `where` can choose rows, each with its values."""
        if self.conditions is not None and self.images is None:
            table = read_conditions(Path(self.conditions), task)
            columns = columns_for_roles(table, task)
        else:
            images = images_in(self._folder())
            table = ConditionsTable(str(self.images), dict(enumerate(images)))
            columns = [name for name in descriptive_columns(images) if name not in PART_COLUMNS]
        return _varying(table, columns)

    def _folder(self) -> Path:
        if self.images is None or self.conditions is not None:
            raise FacespaceError("Give either a table as `conditions`, or a folder as `images`.")
        is_study = Study(self.images).settings_file.exists()
        return Study.open(self.images).stimuli if is_study else Path(self.images)


def possible_factors(table: ConditionsTable, task: TaskName) -> dict[str, list[str]]:
    """The columns that can be given a role, each with its levels."""
    return _varying(table, columns_for_roles(table, task))


def _varying(table: ConditionsTable, columns: Sequence[str]) -> dict[str, list[str]]:
    """Those of the columns that have several values, with the values. Numbers are in order."""
    varying = {}
    for column in columns:
        values = list(dict.fromkeys(cell for cell in table.cells(column) if cell))
        numbers = [number for number in map(as_number, values) if number is not None]
        if len(numbers) == len(values):
            values = [level_text(number) for number in sorted(set(numbers))]
        if len(values) > 1:
            varying[column] = values
    return varying


def _adaptor_path(name: PathLike) -> str:
    if name_key(str(name)) == NO_ADAPTOR:
        return NO_ADAPTOR
    path = Path(name)
    if not path.is_file():
        raise FacespaceError(f"`adaptors` names {name}, which is not a file. Check the path.")
    return str(path.parent.resolve() / path.name)
