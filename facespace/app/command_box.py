"""The command that does the same as a screen's button, so that the work can be repeated."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import typer
from nicegui import ui

from facespace.cli import app as command_line
from facespace.typed_commands import IS_WINDOWS, program, typed


class CommandBox(ui.element):
    def __init__(self) -> None:
        super().__init__()
        self.classes("command")
        with self:
            with ui.element().classes("command-text"):
                shell = " in PowerShell" if IS_WINDOWS else ""
                ui.label(f"The same as this command{shell}").classes("caption")
                self._line = ui.label().classes("code").props("tabindex=0")
            copy = ui.button(icon="content_copy", on_click=lambda: ui.notify("Copied"))
            # Safari allows this only during the click, so it cannot wait for the server.
            line = f"getHtmlElement({self._line.id}).textContent"
            copy.on("click", js_handler=f"() => navigator.clipboard.writeText({line})")
            copy.props('flat round size=sm aria-label="Copy the command"')
        self.visible = False

    def show(self, command: str, /, **keywords: Any) -> None:
        """Show `facespace COMMAND` for the keywords that its Python function is called with."""
        self._line.text = typed([*program(), *command_words(command, keywords)])
        self.visible = True


@cache
def _commands() -> dict[str, Any]:
    return typer.main.get_command(command_line).commands  # type: ignore[attr-defined]


def command_words(command: str, keywords: Mapping[str, Any]) -> list[str]:
    """A command's parameters have its function's names. Those at their default are left out."""
    parameters = {parameter.name: parameter for parameter in _commands()[command].params}
    if not set(keywords) <= set(parameters):
        raise TypeError(f"facespace {command} lacks {set(keywords) - set(parameters)}.")
    arguments: list[str] = []
    options: list[str] = []
    for name, parameter in parameters.items():
        value = keywords.get(name)
        if value is None:
            continue
        if parameter.param_type_name == "argument":
            arguments += _items(value)
        elif value != parameter.default:
            options += _option_words(parameter, value)
    if any(argument.startswith("-") for argument in arguments):
        return [command, *options, "--", *arguments]
    return [command, *arguments, *options]


def _option_words(option: Any, value: Any) -> list[str]:
    flag = option.opts[0]
    if value is True:
        return [flag]
    if value is False:
        return option.secondary_opts[:1]
    if value == "":
        return [f"{flag}="]  # Windows PowerShell would drop an empty word
    items = _items(value)
    if not option.multiple:
        return [flag, ",".join(items)] if items else []
    words = []
    for item in items:
        words += [flag, item]
    return words


def _items(value: Any) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{name}={','.join(_items(item))}" for name, item in value.items()]
    if isinstance(value, list | tuple):
        return [_text(item) for item in value]
    return [_text(value)]


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)
