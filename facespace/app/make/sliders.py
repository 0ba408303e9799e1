"""A slider for one amount, with its name, its meaning and a box to type it in."""

from collections.abc import Callable
from dataclasses import dataclass

from nicegui import ui
from nicegui.elements.mixins.disableable_element import DisableableElement
from nicegui.elements.mixins.value_element import ValueElement

from facespace.app.terms import term


@dataclass(frozen=True)
class Scale:
    """At `neutral`, the operation does nothing."""

    low: float
    high: float
    step: float
    unit: str
    neutral: float = 0


class _PromptSlider(ValueElement, DisableableElement):
    """NiceGUI's own slider holds each move back for up to 50 ms, which is half the time allowed."""

    LOOPBACK = False

    def __init__(self, scale: Scale, value: float) -> None:
        super().__init__(tag="q-slider", value=value, throttle=0)
        self.props.update({"min": scale.low, "max": scale.high, "step": scale.step})
        self.props("dense selection-color=transparent track-size=3px thumb-size=16px")


class AmountSlider:
    """`on_change` is given the amount, or None at the scale's neutral place."""

    def __init__(
        self,
        title: str,
        explanation: str,
        scale: Scale,
        amount: float | None,
        on_change: Callable[[float | None], object],
    ) -> None:
        self.title = title
        self.scale = scale
        self._on_change = on_change
        value = scale.neutral if amount is None else amount
        with ui.element().classes("amount"):
            term(title, explanation)
            self._slider = _PromptSlider(scale, value).on_value_change(self._slid)
            self._slider.props["aria-label"] = title
            self._box = ui.number(value=self._in_box(value), step=scale.step, suffix=scale.unit)
            self._box.props("debounce=300 placeholder=all" if scale.neutral else "debounce=300")
            self._box.props["aria-label"] = f"{title}, as a number"
            self._box.on_value_change(self._typed).on("blur", self._show_in_box)

    def reset(self) -> None:
        self._slider.value = self.scale.neutral

    def set_enabled(self, is_enabled: bool) -> None:
        if not is_enabled:
            self.reset()
        self._slider.enabled = self._box.enabled = is_enabled

    @property
    def is_enabled(self) -> bool:
        return self._slider.enabled

    def _in_box(self, value: float) -> float | None:
        """A neutral place other than 0 stands for no number at all."""
        return None if value == self.scale.neutral != 0 else value

    def _from_box(self) -> float:
        if self._box.value is None:
            return self.scale.neutral
        value = min(max(self._box.value, self.scale.low), self.scale.high)
        return round(value) if self.scale.neutral else value

    def _show_in_box(self) -> None:
        self._box.value = self._in_box(self._slider.value)

    def _slid(self) -> None:
        value = self._slider.value
        if value != self._from_box():
            self._show_in_box()
        self._on_change(None if value == self.scale.neutral else value)

    def _typed(self) -> None:
        self._slider.value = self._from_box()
