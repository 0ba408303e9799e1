"""The Make screen's choices of faces, and its sliders."""

from collections.abc import Callable
from functools import partial

from nicegui import ui

from facespace.app.make.choices import Choices, dimension_in_words
from facespace.app.make.sliders import AmountSlider, Scale
from facespace.app.pieces import term
from facespace.stimuli.operations.components import PARTS, components_of_part
from facespace.stimuli.sets.selection import AVERAGE
from facespace.stimuli.tools.mixtures import Operation
from facespace.stimuli.tools.palette import Palette

COMPONENTS_AT_A_TIME = 4  # of each part
WHOLE_WAY = Scale(0, 100, 1, "%")
EITHER_WAY = Scale(-200, 200, 1, "%")
SDS = Scale(-6, 6, 0.1, "SD")
BOTH = "both"

MEANINGS = {
    "parts": "A face's shape is where its features lie. Its texture is their colour and shading, "
    "with the shape taken out. This limits k, the morph, the caricature and the transform.",
    "k": "Rebuilds the face from the first k principal components of the other people's faces, "
    "as in the study's stimuli. With few, it is close to the average. At the far right, it is the "
    "original. An average has no such reconstruction.",
    "morph": "A blend of two faces. At 0% it is the first, and at 100% the second.",
    "caricature": "Exaggerates how the face differs from the average. At −100% it is the average, "
    "and at −200% its opposite.",
    "transform": "Adds the difference between two faces, such as one person's smile, or one that "
    "is found from labels. 100% is the whole difference between a group and the other faces, or "
    "2 SD of a number such as age.",
    "components": "The principal components are the independent ways in which the study's faces "
    "vary, from the largest down. They are measured in SD: standard deviations of those faces.",
}


class Controls:
    """Keeps `choices` up to date, and calls `on_change` after each change."""

    def __init__(
        self,
        palette: Palette,
        choices: Choices,
        on_change: Callable[[], object],
        labels_here: Callable[[], object],
    ) -> None:
        self.sliders: dict[Operation, AmountSlider] = {}
        self._palette = palette
        self._choices = choices
        self._on_change = on_change
        self._names = palette.space.names
        self._dimensions = palette.dimensions()
        self._ends = self._named_ends()
        self._forget_what_is_gone()

        with ui.element().classes("choice"):
            ui.label("Face")
            self._select_end("Face", "first")
            self._select_parts()
        top = max(palette.space.most_components, 0)
        self._slider("k", "k", MEANINGS["k"], Scale(0, top + 1, 1, "", neutral=top + 1))
        ui.separator()
        self._slider("morph", "Morph", MEANINGS["morph"], WHOLE_WAY)
        with ui.element().classes("choice"):
            ui.label("towards").classes("muted")
            self._select_end("Morph towards", "second")
        self._slider("caricature", "Caricature", MEANINGS["caricature"], EITHER_WAY)
        self._slider("transform", "Transform", MEANINGS["transform"], EITHER_WAY)
        with ui.element().classes("choice"):
            ui.label("along").classes("muted")
            self._select_dimension()
            labels_here()
        with ui.element().classes("choice two-faces") as self._two_faces:
            ui.label("from").classes("muted")
            self._select_end("Transform from", "away_from")
            ui.label("to").classes("muted")
            self._select_end("Transform to", "towards")
        ui.separator()
        self._room_for_components()
        self._enable_what_applies()

    def reset(self) -> None:
        for slider in self.sliders.values():
            slider.reset()

    def _named_ends(self) -> dict[str, str]:
        ends = {name: f"The average of {name}" for name in self._palette.averages()}
        ends[AVERAGE] = "The average"
        return ends | {name: name for name in self._names}

    def _forget_what_is_gone(self) -> None:
        """The study may have been built again, or given other labels."""
        choices, space = self._choices, self._palette.space
        if choices.first not in self._ends:
            choices.first = self._names[0]
        if choices.second not in self._ends:
            choices.second = self._names[1]
            choices.amounts.pop("morph", None)
        has_both_faces = {choices.away_from, choices.towards} <= set(self._ends)
        if not has_both_faces:
            choices.away_from, choices.towards = AVERAGE, self._names[1]
        is_kept = choices.label in self._dimensions if choices.label else has_both_faces
        if not is_kept:
            choices.label = self._dimensions[0] if self._dimensions else None
            choices.amounts.pop("transform", None)
        for operation, amount in list(choices.amounts.items()):
            if isinstance(operation, tuple):
                part, number = operation
                is_gone = number > len(components_of_part(space, part).variances)
            else:
                is_gone = operation == "k" and amount > space.most_components
            if is_gone:
                del choices.amounts[operation]

    def _choose(self, name: str, value: object) -> None:
        setattr(self._choices, name, value)
        self._enable_what_applies()
        self._on_change()

    def _enable_what_applies(self) -> None:
        can_reconstruct = (
            self._palette.space.most_components > 0 and self._choices.first in self._names
        )
        self.sliders["k"].set_enabled(can_reconstruct)
        self._two_faces.visible = self._choices.label is None

    def _select_end(self, label: str, name: str) -> None:
        def choose() -> None:
            if select.value is not None:
                self._choose(name, select.value)

        select = ui.select(self._ends, value=getattr(self._choices, name), with_input=True)
        select.on_value_change(choose).props("options-dense").props["aria-label"] = label

    def _select_parts(self) -> None:
        def choose() -> None:
            self._choose("only", None if select.value == BOTH else select.value)

        options = {BOTH: "Both parts", "shape": "Shape only", "texture": "Texture only"}
        with ui.row(wrap=False).classes("items-center"):
            term("Change", MEANINGS["parts"])
            select = ui.select(options, value=self._choices.only or BOTH, on_change=choose)
            select.classes("col").props("options-dense aria-label=Change")

    def _select_dimension(self) -> None:
        def choose() -> None:
            self._choose("label", dimensions[select.value])

        dimensions = [*self._dimensions, None]
        options = dict(enumerate(dimension_in_words(dimension) for dimension in dimensions))
        select = ui.select(options, value=dimensions.index(self._choices.label), on_change=choose)
        select.props('options-dense aria-label="Transform along"')

    def _slider(self, operation: Operation, title: str, meaning: str, scale: Scale) -> None:
        amount = self._choices.amounts.get(operation)
        on_change = partial(self._set_amount, operation)
        self.sliders[operation] = AmountSlider(title, meaning, scale, amount, on_change)

    def _set_amount(self, operation: Operation, amount: float | None) -> None:
        if amount is None:
            self._choices.amounts.pop(operation, None)
        else:
            self._choices.amounts[operation] = amount
        self._on_change()

    def _room_for_components(self) -> None:
        with ui.row().classes("full-width items-center justify-between"):
            term("Components", MEANINGS["components"]).classes("text-weight-medium")
            self._more = ui.button("More components", on_click=self._add_components)
            self._more.props("flat dense").visible = False
        self._wait = ui.label("Working out the components…").classes("muted").props("role=status")
        with ui.element().classes("columns components"):
            self._column_of = {part: ui.element() for part in PARTS}
        self._components_shown = 0

    def show_components(self) -> None:
        """Add their sliders, once the palette is prepared."""
        self._wait.visible = False
        self._add_components()
        while not set(self._choices.amounts) <= set(self.sliders):
            self._add_components()

    def _add_components(self) -> None:
        first = self._components_shown + 1
        self._components_shown += COMPONENTS_AT_A_TIME
        self._more.visible = False
        for part in PARTS:
            variances = components_of_part(self._palette.space, part).variances
            if len(variances) > self._components_shown:
                self._more.visible = True
            for number in range(first, min(self._components_shown, len(variances)) + 1):
                share = variances[number - 1] / variances.sum()
                meaning = f"This component holds {share:.1%} of the variance in {part}."
                with self._column_of[part]:
                    self._slider((part, number), f"{part.capitalize()} {number}", meaning, SDS)
