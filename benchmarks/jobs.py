"""Timing a job in a new process, as a command and as a Python call. It needs Linux."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CALL = """
import time, facespace
function = facespace.{function}
start = time.perf_counter()
function(*{arguments!r}, **{options!r})
print(time.perf_counter() - start)
"""
# A process inherits its parent's peak memory, so a small one starts each job.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.check_call(sys.argv[1:])
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
FUNCTION_OF_COMMAND = {"random": "random_faces", "heads": "write_heads"}
FLAG_OF_KEYWORD = {"source": "from", "points": "point"}
LONG_JOB_S = 15  # a longer command is not repeated as a call, as imports are no part of its time


@dataclass(frozen=True)
class Process:
    """What a finished process took, and what it printed."""

    seconds: float
    megabytes: float
    output: str


def measured(*command: Any) -> Process:
    """Run a program. Python may keep its bytecode, as an installed package has."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    timed_command = [sys.executable, "-c", TIMER, *map(str, command)]
    *output, last = subprocess.check_output(timed_command, text=True, env=environment).splitlines()
    seconds, kilobytes = map(float, last.split())
    return Process(seconds, kilobytes / 1024, "\n".join(output))


def _flag(keyword: str, value: Any) -> str:
    """A Python option as it is typed in a terminal."""
    flag = "--" + FLAG_OF_KEYWORD.get(keyword, keyword).replace("_", "-")
    if value is True:
        return flag
    if isinstance(value, dict):
        ((name, numbers),) = value.items()
        return f"{flag}={name}={','.join(map(str, numbers))}"
    if isinstance(value, list):
        return f"{flag}={','.join(map(str, value))}"
    return f"{flag}={value}"


class Job:
    """One of facespace's commands, with its arguments and its options as Python spells them."""

    def __init__(self, command: str, *arguments: str, **options: Any) -> None:
        self.command, self.arguments, self.options = command, arguments, options

    def as_command(self) -> Process:
        flags = [_flag(keyword, value) for keyword, value in self.options.items()]
        return measured(sys.executable, "-m", "facespace", self.command, *self.arguments, *flags)

    def as_call(self) -> float:
        """The seconds of the Python call, once its module is imported."""
        function = FUNCTION_OF_COMMAND.get(self.command, self.command)
        code = CALL.format(function=function, arguments=self.arguments, options=self.options)
        return float(measured(sys.executable, "-c", code).output.split()[-1])


def print_header(title: str) -> None:
    print(f"\n| {title} | Command s | Call s | Peak MB |\n|---|--:|--:|--:|", flush=True)


def print_row(job: Job, name: str = "", *, fresh: str = "", copy_of: str = "") -> Process:
    """Time a job both ways, print its row, and return what the command took.

    Before each run, the folder `fresh` is removed, and is made a `copy_of` another if one is named.
    """

    def reset() -> None:
        if fresh and Path(fresh).exists():
            shutil.rmtree(fresh)
        if copy_of:
            shutil.copytree(copy_of, fresh)

    reset()
    command = job.as_command()
    call = ""
    if command.seconds < LONG_JOB_S:
        reset()
        call = f"{job.as_call():.2f}"
    name = name or f"`{job.command}`"
    print(f"| {name} | {command.seconds:.2f} | {call} | {command.megabytes:,.0f} |", flush=True)
    return command
