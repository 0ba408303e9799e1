"""Wording messages for the terminal: settings as a command's options, and failed files."""

import ast
import re
from typing import Any

import typer

from facespace.cli.common import app
from facespace.errors import SETTING
from facespace.files.names import remedy_for


def with_options(message: str, command: str) -> str:
    """`steps` becomes --steps, `resume=True` --resume, and `rt_unit='ms'` --rt-unit ms.

    A command's parameters have the names of its function's keywords. A setting that is none of
    them is one of `study.toml`, and keeps its name.
    """
    commands = typer.main.get_command(app).commands  # type: ignore[attr-defined]
    parameters = commands[command].params
    options = {each.name: each for each in parameters if each.param_type_name == "option"}

    def reword(setting: re.Match[str]) -> str:
        is_in_a_file = "study.toml" in message and "." in setting["name"]
        option = None if is_in_a_file else options.get(setting["name"].rpartition(".")[2])
        if option is None:
            return setting[0].strip("`")
        if setting["value"] is None:
            return option.opts[0]
        try:
            value = ast.literal_eval(setting["value"])
        except (ValueError, SyntaxError):  # a placeholder, such as NAME
            value = setting["value"]
        return _as_typed(option, value)

    return SETTING.sub(reword, message)


def file_problem(error: OSError) -> str:
    """The file, the cause and the remedy of a failed read or write."""
    file = error.filename2 or error.filename
    cause = f"{file}: {error.strerror}" if file else str(error)
    usual_remedy = (
        "Check the path, that no other program has the file open, and that the disk has room."
    )
    return f"{cause}. {remedy_for(error, usual_remedy)}"


def _as_typed(option: Any, value: object) -> str:
    flag = option.opts[0]
    if value is True:
        return flag
    if value is False:
        return option.secondary_opts[0] if option.secondary_opts else f"no {flag}"
    if isinstance(value, dict):
        return " ".join(_as_typed(option, f"{name}={item}") for name, item in value.items())
    text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    needs_quotes = re.search(r"[^\w=,.+/-]", text)
    return f'{flag} "{text}"' if needs_quotes else f"{flag} {text}"
