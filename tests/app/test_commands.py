import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import facespace
from facespace.app.chooser import typed_path
from facespace.app.command_box import command_words
from facespace.cli import app
from facespace.typed_commands import typed


@pytest.mark.parametrize(
    ("command", "keywords"),
    [
        ("build", {"photos": Path("a b"), "study": Path("s"), "components": [3, 8]}),
        ("build", {"photos": Path("a"), "study": Path("s"), "colour": False, "background": 0}),
        ("mix", {"study": Path("s"), "faces": ["-odd", "b"], "caricature": [-50, 0.5]}),
        ("mix", {"study": Path("s"), "shape": {1: [-1, 1], 3: [2]}, "away_from": "a,b", "k": [0]}),
        ("correct", {"study": Path("s"), "points": {"chin": (670.5, 1105), "nose": (1, 2)}}),
    ],
)
def test_the_shown_command_makes_the_same_call(monkeypatch, command, keywords):
    calls = []

    def record(*arguments, **given):
        calls.append(dict(zip(keywords, arguments, strict=False)) | given)

    if command == "correct":
        keywords = {"study": keywords["study"], "photograph": "a.jpg", **keywords}
    monkeypatch.setattr(facespace, command, record)
    result = CliRunner().invoke(app, command_words(command, keywords))
    assert result.exit_code == 0, result.output
    called = {name: calls[0][name] for name in keywords}
    if command == "correct":
        called["photograph"] = str(called["photograph"])
        called["points"] = {name: tuple(place) for name, place in called["points"].items()}
    assert called == keywords


@given(st.lists(st.text(), min_size=1))
def test_a_unix_shell_reads_the_words_back(words):
    assert shlex.split(typed(words, windows=False)) == words


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\faces\anna.jpg", r"C:\faces\anna.jpg"),
        ("my faces & more", '"my faces & more"'),
        ("5,15", '"5,15"'),
        ("-0.5", '"-0.5"'),
        ("$(x)'s", "'$(x)''s'"),
        ("`a’", "'`a’’'"),
    ],
)
def test_powershell_is_given_no_word_to_run(word, quoted):
    assert typed(["facespace", word], windows=True) == f"facespace {quoted}"


def test_powershell_is_told_to_call_a_quoted_program():
    assert typed([r"C:\My Lab\python.exe", "-m"], windows=True) == r'& "C:\My Lab\python.exe" -m'


def test_a_path_is_read_as_people_paste_it(tmp_path):
    folder = tmp_path / "my faces"
    for text in (f' "{folder}" ', f"'{folder}'", folder.as_uri(), f"{folder}/\n"):
        assert typed_path(text) == folder
    assert typed_path("~/faces") == Path.home() / "faces" and typed_path(" ") is None
