"""Asking which set to make from the face on the screen."""

from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from nicegui import ui

from facespace.app.command_box import CommandBox
from facespace.app.fields import Fields, folder_name
from facespace.app.make.choices import Choices, dimension_in_words
from facespace.app.make.sliders import AmountSlider
from facespace.app.pieces import heading
from facespace.errors import FacespaceError, check_range
from facespace.stimuli.operations.morph import continuum
from facespace.stimuli.sets.selection import chosen_indices
from facespace.stimuli.tools.mixtures import Operation
from facespace.stimuli.tools.palette import Palette
from facespace.stimuli.tools.steps import MAX_VALUES
from facespace.wording import count

NOTHING = "Nothing"
ONE_FACE, EVERY_FACE = "one", "every"
USUAL_STEPS = 11
DECIMALS = 4


class SetDialog(ui.dialog):
    """`save` is given the keywords of `mix`, and the fields in which to show an error."""

    def __init__(
        self,
        choices: Choices,
        sliders: Mapping[Operation, AmountSlider],
        palette: Palette,
        tools: Path,
        with_study: Callable[[dict[str, Any]], dict[str, Any]],
        save: Callable[[dict[str, Any], Fields], Awaitable[None]],
    ) -> None:
        super().__init__()
        self._choices, self._sliders, self._palette = choices, sliders, palette
        self._tools, self._with_study, self._save = tools, with_study, save
        self._operation_of = {
            slider.title: operation for operation, slider in sliders.items() if slider.is_enabled
        }
        self._fields = fields = Fields()
        with self, ui.card().classes("set-dialog"):
            heading("Save a set")
            ui.label("One amount varies, and the other sliders stay as they are.").classes("muted")
            self._faces = ui.select(self._faces_to_choose(), label="Faces", value=ONE_FACE)
            self._faces.classes("full-width")
            with ui.element().classes("columns"):
                self._varied = ui.select([NOTHING, *self._operation_of], label="Vary")
                self._start = fields.add("start", ui.number("From"))
                self._end = fields.add("end", ui.number("To"))
                self._steps = fields.add("steps", ui.number("Steps", value=USUAL_STEPS))
                self._steps.props["hint"] = "2 make a pair."
            name = ui.input("Name of the set", value=_unused_name(tools)).classes("full-width")
            self._name = fields.add("out", name)
            self._total = ui.label()
            fields.message_here()
            self._command = CommandBox()
            with ui.row().classes("full-width justify-end"):
                ui.button("Cancel", on_click=self.close).props("flat")
                ui.button("Save the set", on_click=self._press)
        self._varied.on_value_change(self._suggest_range)
        self._varied.value = self._last_moved()
        for field in (self._faces, self._varied, self._start, self._end, self._steps, self._name):
            field.on_value_change(self._describe)
        self._describe()

    def _faces_to_choose(self) -> dict[str, str]:
        """The title of each choice. That of a group is found under its condition for `where`."""
        titles = {
            ONE_FACE: f"Just {self._choices.first}",
            EVERY_FACE: f"Each of the {len(self._palette.space.names):,} faces",
        }
        for dimension in self._palette.dimensions():
            if dimension.towards is not None:
                condition = f"{dimension.column}={dimension.towards}"
                titles[condition] = f"Each face with {dimension_in_words(dimension)}"
        return titles

    def _last_moved(self) -> str:
        operation = next(reversed(self._choices.amounts), "morph")
        return self._sliders[operation].title

    def _suggest_range(self) -> None:
        operation = self._operation_of.get(self._varied.value)
        for field in (self._start, self._end, self._steps):
            field.enabled = operation is not None
        if operation is None:
            return
        scale = self._sliders[operation].scale
        if operation == "k":
            self._start.value, self._end.value = 1, scale.neutral - 1
        elif operation == "morph":
            self._start.value, self._end.value = scale.low, scale.high
        else:
            distance = abs(self._choices.amounts.get(operation, scale.high / 2))
            self._start.value, self._end.value = -distance, distance

    def _amounts(self) -> dict[Operation, list[float]]:
        operation = self._operation_of.get(self._varied.value)
        if operation is None:
            return {}
        numbers = {"start": self._start.value, "end": self._end.value, "steps": self._steps.value}
        for name, number in numbers.items():
            if number is None:
                raise FacespaceError(f"Type a number for `{name}`.")
        scale = self._sliders[operation].scale
        highest = scale.high - 1 if operation == "k" else scale.high  # k's last place is "all"
        check_range("start", numbers["start"], scale.low, highest)
        check_range("end", numbers["end"], scale.low, highest)
        check_range("steps", numbers["steps"], 2, MAX_VALUES)
        amounts = continuum(numbers["start"], numbers["end"], int(numbers["steps"]))
        rounded = amounts.round(0 if operation == "k" else DECIMALS) + 0.0  # which turns -0 to 0
        return {operation: list(dict.fromkeys(rounded.tolist()))}

    def _keywords(self) -> dict[str, Any]:
        keywords = self._choices.keywords(self._amounts())
        if self._faces.value != ONE_FACE:
            keywords["faces"] = []
        if self._faces.value not in (ONE_FACE, EVERY_FACE):
            keywords["where"] = [self._faces.value]
        return self._with_study(keywords | {"out": self._tools / folder_name(self._name, "out")})

    def _describe(self) -> None:
        try:
            keywords = self._keywords()
            pictures = self._count_pictures(keywords)
        except FacespaceError:  # the user may still be typing, and is told on saving
            self._total.text, self._command.visible = "", False
            return
        folder = keywords["out"]
        verb = "will join those that are" if folder.exists() else "will be saved"
        total = f"{count(pictures, 'picture')} {verb} in tools/{folder.name}."
        self._total.text = " ".join([*self._directions(keywords), total])
        self._command.show("mix", **keywords)

    def _count_pictures(self, keywords: dict[str, Any]) -> int:
        pictures = 1
        if self._faces.value != ONE_FACE:
            space, labels = self._palette.space, self._palette.labels
            pictures = len(chosen_indices(space, [], labels, keywords.get("where", [])))
        for amounts in self._amounts().values():
            pictures *= len(amounts)
        return pictures

    def _directions(self, keywords: dict[str, Any]) -> list[str]:
        """Where the changes lead, as this dialog hides the choices that say so."""
        choices = self._choices
        sentences = []
        if "morph" in keywords:
            sentences.append(f"The morph is towards {choices.second}.")
        if "transform" in keywords and choices.label is not None:
            sentences.append(f"The transform is along {dimension_in_words(choices.label)}.")
        elif "transform" in keywords:
            sentences.append(f"The transform is from {choices.away_from} to {choices.towards}.")
        return sentences

    async def _press(self) -> None:
        with self._fields.showing_errors():
            keywords = self._keywords()
            self.close()  # so that the job's bar, with its Cancel, can be reached
            await self._save(keywords, self._fields)
        if self._fields.has_error:
            self.open()


def _unused_name(tools: Path) -> str:
    number = 1
    while (tools / f"set {number}").exists():
        number += 1
    return f"set {number}"
