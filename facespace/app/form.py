"""A form that is generated from a section of the settings, and checked by that section's model."""

import re
from collections.abc import Callable
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from nicegui import ui
from pydantic import ValidationError

from facespace.app.fields import Fields
from facespace.app.phrases import label_in, with_labels_of
from facespace.errors import FacespaceError
from facespace.study.design import level_text
from facespace.study.settings.base import Section, split_at_commas

UNITS = {"_s": "s", "_deg": "°", "_cm": "cm"}  # by the ending of a setting's name
MARKED = "First correct the fields that are marked."
TYPING_PAUSE_MS = 300
WHOLE_NUMBER = "Type a whole number, such as 10."
# For the kinds of pydantic error whose own message is meant for programmers.
PLAIN_MESSAGES = {
    "int_parsing": WHOLE_NUMBER,
    "int_from_float": WHOLE_NUMBER,
    "float_parsing": "Type a number, such as 0.5.",
    "finite_number": "Type a number, such as 0.5.",
    "int_type": "Fill this in, with a whole number.",
    "float_type": "Fill this in, with a number.",
    "string_type": "Fill this in.",
    "too_short": "Choose at least one.",
    "greater_than": "Type a number above {gt:g}.",
    "greater_than_equal": "Type {ge:g} or more.",
    "less_than": "Type a number below {lt:g}.",
    "less_than_equal": "Type {le:g} or less.",
    "string_too_long": "Shorten this to {max_length:,} characters.",
}


class SettingsForm:
    """Fields for a section's settings. `saved` holds the values that the edits started from.

    Numbers are typed as text, so that a slip is pointed out, and is never rounded or dropped.
    """

    def __init__(
        self,
        saved: Section,
        on_change: Callable[[], object] | None = None,
        errors: Fields | None = None,
    ) -> None:
        """`errors` also puts a function's errors beside these fields. Forms may share one."""
        self.saved = saved
        self.fields: dict[str, Any] = {}
        self.errors = errors or Fields()
        self._model = type(saved)
        self._on_change = on_change
        self._is_following = False
        self._holders: dict[str, ui.element] = {}  # each has a field and its hint
        self._marked: set[str] = set()  # by `changes`, which leaves other errors alone

    def add(self, *names: str) -> None:
        """Draw these settings' fields, or else all, in the present container."""
        for name in names or self._model.model_fields:
            self._holders[name] = ui.element().classes("full-width").props(f"data-setting={name}")
            with self._holders[name]:
                field = self._field_for(name)
                field.value = self._as_shown(name, getattr(self.saved, name))
                hint = ui.label(self._hint(name)).classes("caption q-pt-xs")
            field.props["aria-describedby"] = hint.html_id
            self.fields[name] = self.errors.add(name, field, label_in(self._model, name))
            field.on_value_change(self._after_a_change)

    def set_visible(self, name: str, visible: bool) -> None:
        """Show or hide a field, with its hint. What a hidden one holds counts for nothing."""
        self._holders[name].visible = visible

    def changes(self) -> dict[str, Any] | None:
        """The edited settings, or None once the fields at fault have been marked."""
        for name in self._marked:
            self.fields[name].error = None
        self._marked.clear()
        typed = {name: self._as_given(name) for name in self.edited}
        try:
            edited = self._model.model_validate(self.saved.model_dump() | typed)
        except ValidationError as error:
            for problem in reversed(error.errors()):  # so that a field's first problem stays
                self._mark_problem(problem)
            return None
        values = {name: getattr(edited, name) for name in typed}
        return {name: value for name, value in values.items() if value != getattr(self.saved, name)}

    @property
    def edited(self) -> list[str]:
        """The settings whose fields differ from the saved values."""
        shown = [name for name in self.fields if self._holders[name].visible]
        return [name for name in shown if self._is_edited(name)]

    @property
    def at_fault(self) -> list[str]:
        """The settings whose fields show an error."""
        return [name for name, field in self.fields.items() if getattr(field, "error", None)]

    def follow(self, saved: Section, *, keep_edits: bool = True) -> None:
        """Take these as the saved values, and show them in the fields that are not being edited."""
        to_show = [name for name in self.fields if not (keep_edits and self._is_edited(name))]
        self.saved = saved
        self._is_following = True
        for name in to_show:
            self.fields[name].value = self._as_shown(name, getattr(saved, name))
        self._is_following = False

    def _after_a_change(self) -> object:
        is_by_the_user = not self._is_following
        return self._on_change() if self._on_change and is_by_the_user else None

    def _is_edited(self, name: str) -> bool:
        return bool(self.fields[name].value != self._as_shown(name, getattr(self.saved, name)))

    def _type(self, name: str) -> Any:
        """A setting's type, without the None that stands for "not set"."""
        annotation = self._model.model_fields[name].annotation
        if get_origin(annotation) in (Union, UnionType):
            return next(member for member in get_args(annotation) if member is not NoneType)
        return annotation

    def _choices(self, name: str) -> list[str]:
        """The values to choose from, for a setting that is one of some words, or several."""
        kind = self._type(name)
        if get_origin(kind) is tuple:
            kind = get_args(kind)[0]
        return list(get_args(kind)) if get_origin(kind) is Literal else []

    def _is_list(self, name: str) -> bool:
        return get_origin(self._type(name)) is tuple

    def _field_for(self, name: str) -> Any:
        label = label_in(self._model, name) or name
        if self._type(name) is bool:
            return ui.checkbox(label).props("dense")
        field: Any
        if self._choices(name):
            field = ui.select(self._choices(name), label=label, multiple=self._is_list(name))
        elif name == "instructions" or name.endswith("_text"):
            field = ui.textarea(label).props("autogrow dir=auto rows=1")
        else:
            field = ui.input(label)
            for ending, unit in UNITS.items():
                if name.endswith(ending):
                    field.props["suffix"] = unit
        if not self._choices(name):
            field.props(f"debounce={TYPING_PAUSE_MS}")
        return field.classes("full-width")

    def _as_shown(self, name: str, value: Any) -> Any:
        if self._choices(name):
            return list(value or ()) if self._is_list(name) else value
        if isinstance(value, bool):
            return value
        if isinstance(value, tuple):
            return ", ".join(map(str, value))
        return "" if value is None else level_text(value)

    def _as_given(self, name: str) -> Any:
        value = self.fields[name].value
        if not isinstance(value, str) or self._type(name) is str:
            return value
        if self._is_list(name):
            return split_at_commas(value) or None
        if self._type(name) is float:
            value = value.replace(",", ".")  # as half the world writes decimals
        return value.strip()

    def _hint(self, name: str) -> str:
        """The setting's comment in `study.toml`, without that file's notation."""
        hint = self._model.model_fields[name].description or ""
        hint = re.sub(r'With "",?', "If empty,", hint).replace("\\n starts a line, ", "")
        hint = re.sub(r"\[(.*?)\]", lambda items: items[1].replace('"', ""), hint)
        return with_labels_of(self._model, re.sub(r"\b[a-z]+_[a-z_]+\b", r"`\g<0>`", hint))

    def _mark_problem(self, problem: Any) -> None:
        if problem["type"] in PLAIN_MESSAGES:
            message = PLAIN_MESSAGES[problem["type"]].format(**problem.get("ctx", {}))
        else:
            cause = problem["msg"].removeprefix("Value error, ")
            message = f"{cause[0].upper()}{cause[1:]}."
        # A rule over several settings has no place of its own, but names them.
        named = [*problem["loc"], *re.findall(r"\w+", message.lower()), *self.fields]
        name = next(name for name in named if name in self.fields)
        if isinstance(self.fields[name], ui.checkbox):  # it has no room for an error
            self.errors.show(FacespaceError(with_labels_of(self._model, message)))
        else:
            self.fields[name].error = with_labels_of(self._model, message)
            self._marked.add(name)
