import re

import pytest
import typer

import facespace
from facespace.cli import app
from facespace.cli.help_page import JOBS
from facespace.cli.parsing import exactly, names, numbers


def test_the_version_is_printed(cli):
    result = cli("--version")
    assert (result.returncode, result.stdout) == (0, f"facespace {facespace.__version__}\n")


def test_every_parameter_has_help_and_no_argument_has_brackets_of_its_own():
    for name, command in typer.main.get_command(app).commands.items():
        for parameter in command.params:
            assert parameter.help, f"{name} {parameter.name}"
            assert "[" not in (parameter.metavar or ""), "the usage line would double them"


def test_lists_are_read_as_people_type_them():
    assert numbers("−50%, 12.5;0", "--percent", "percentages") == [-50, 12.5, 0]
    assert names(["a, b", "c"]) == names("a,b,c,") == ["a", "b", "c"]
    assert names(None) is None


@pytest.mark.parametrize("text", ["", "0,5", "half"])
def test_one_number_is_neither_none_nor_two(text):
    with pytest.raises(facespace.FacespaceError, match="--effect takes one number"):
        exactly(1, text, "--effect", "one number")


def test_the_audit_of_a_set_names_the_option_and_says_to_make_the_set_again(
    printed_by, small_study, tmp_path
):
    facespace.caricature(small_study, percent=[-80, 0], out=tmp_path / "set")
    printed = printed_by("audit", tmp_path / "set")
    assert "--match-detail" in printed and "`" not in printed
    assert "and then make these pictures again." in printed


def test_help_lists_every_command_once_under_its_job(cli):
    printed = cli("--help").stdout
    sections = re.findall(r"^(\w.*):\n((?:  [a-z].*\n)+)", printed, re.MULTILINE)
    listed = {job: re.findall(r"^  ([a-z]+)  +[A-Z]", rows, re.MULTILINE) for job, rows in sections}
    assert listed == JOBS
    assert listed["Run subjects"][0] == "check"
    names = [name for names_of_job in listed.values() for name in names_of_job]
    assert sorted(names) == sorted(typer.main.get_command(app).commands)
    assert "..." not in printed.partition("Start here:")[2], "a summary is cut short"
