"""A slider for one amount, with its name, its meaning and a box to type it in."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

from nicegui import ui

from facespace.app.pieces import term


@dataclass(frozen=True)
class Scale:
    """At `neutral`, the operation does nothing."""

    low: float
    high: float
    step: float
    unit: str
    neutral: float = 0


class _SliderAndBox(ui.element, component="amount.js"):
    pass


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
        self.is_enabled = True
        self._on_change = on_change
        with ui.element().classes("amount"):
            term(title, explanation)
            self._inputs = _SliderAndBox().on("amount", lambda event: self._changed(event.args))
        start = scale.neutral if amount is None else amount
        self._inputs.props.update(title=title, scale=asdict(scale), start=start)

    def reset(self) -> None:
        self._inputs.run_method("reset")
        self._on_change(None)

    def set_enabled(self, is_enabled: bool) -> None:
        if self.is_enabled and not is_enabled:
            self.reset()
        self.is_enabled = is_enabled
        self._inputs.props["disabled"] = not is_enabled

    def _changed(self, amount: float) -> None:
        self._on_change(None if amount == self.scale.neutral else amount)
