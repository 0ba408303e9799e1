"""What the parts of timing.py share."""

from typing import NamedTuple

RUN = ("--subject", "outsider", "--screen-width-cm", 53, "--distance-cm", 57)


class Result(NamedTuple):
    measure: str  # with its target
    value: str
    is_met: bool
