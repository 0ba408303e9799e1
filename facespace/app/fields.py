"""Showing an error beside the field at fault, with all that was typed left as it is."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from nicegui import ui
from nicegui.elements.mixins.validation_element import ValidationElement
from nicegui.elements.mixins.value_element import ValueElement

from facespace.app.jobs import for_the_user
from facespace.app.phrases import with_buttons, with_labels
from facespace.app.pieces import notice
from facespace.errors import FacespaceError
from facespace.files.names import MAX_NAME_BYTES, file_stem
from facespace.study.family import DEVICE

FIELD_LOOK = "outlined dense hide-bottom-space no-error-icon"

Field = TypeVar("Field", bound=ui.element)


class Fields:
    """The fields of one form, by the keyword or setting that each stands for."""

    def __init__(self) -> None:
        self.has_error = False
        self._fields: dict[str, ui.element] = {}
        self._labels: dict[str, str] = {}
        self._message: ui.label | None = None

    def add(self, setting: str, field: Field, label: str | None = None) -> Field:
        """`label` is what messages call the field, if that is not the label that it shows."""
        self._fields[setting] = field
        self._labels[setting] = label or field.props.get("label") or setting.replace("_", " ")
        if isinstance(field, ValueElement):
            field.on_value_change(lambda: _set_error(field, None))
        return field

    def call(self, setting: str, label: str) -> None:
        """Say what messages call a setting whose errors have no field to stand by."""
        self._labels[setting] = label

    def message_here(self) -> None:
        """Mark the place for errors that belong to no field, usually by the form's button."""
        self._message = notice(kind="error")

    @contextmanager
    def showing_errors(self, otherwise: str | None = None) -> Iterator[None]:
        """Clear the errors, and show the one that ends this block, if any."""
        self.clear()
        try:
            yield
        except (FacespaceError, OSError) as error:
            self.show(for_the_user(error), otherwise)

    def clear(self) -> None:
        self.has_error = False
        for field in self._fields.values():
            _set_error(field, None)
        if self._message is not None:
            self._message.text = ""

    def show(self, error: FacespaceError, otherwise: str | None = None) -> None:
        """Show it by the field that it names. If it names none, by the field of `otherwise`."""
        self.has_error = True
        text = with_labels(with_buttons(str(error)), self._label_of)
        setting = self._known_name(error.setting) or otherwise
        field = self._fields.get(setting or "")
        if isinstance(field, ValidationElement) and _can_be_seen(field):
            _set_error(field, text)
            field.run_method("focus")
        elif self._message is not None:
            self._message.text = text
        else:
            ui.notify(text, type="negative", multi_line=True, timeout=0, close_button="Close")

    def _known_name(self, setting: str | None) -> str | None:
        """A message may say `stimuli.size` of the field `size`, or the other way round."""
        if setting is None or setting in self._labels:
            return setting
        for name in self._fields:
            if name.endswith(f".{setting}") or setting.endswith(f".{name}"):
                return name
        return None

    def _label_of(self, setting: str) -> str | None:
        name = self._known_name(setting)
        return None if name is None else self._labels[name]


def folder_name(field: ui.input, setting: str) -> str:
    """What was typed, provided that a folder can have that name on every system."""
    name = field.value.strip()
    if not name:
        raise FacespaceError(f"Fill in `{setting}`.")
    if file_stem(name) != name or name.endswith(".") or DEVICE.fullmatch(name):
        raise FacespaceError(
            f"`{setting}` names a folder. Keep it to {MAX_NAME_BYTES} letters, with none of "
            '/ \\ : * ? " < > |, and no full stop at either end.'
        )
    return name


def _can_be_seen(field: ui.element) -> bool:
    """Also unfolds the parts of the page that hold the field."""
    if field.is_deleted:
        return False
    holders = list(field.ancestors(include_self=True))
    for holder in holders:
        if isinstance(holder, ui.expansion):
            holder.open()
    return all(holder.visible for holder in holders)


def _set_error(field: ui.element, text: str | None) -> None:
    if isinstance(field, ValidationElement) and not field.is_deleted:
        field.error = text
