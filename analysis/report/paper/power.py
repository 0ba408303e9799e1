"""What `power` assumes when it is given no data: the paper's Design, and its F values."""

from facespace import papers
from facespace.study.design import Design
from facespace.study.paper import MODES, PAPER, paper_factors

LEVELS = (5, 15, 98)
PER_GROUP = 6
F_VALUES = papers.F
BASIS = "the F values of Troje & Vetter (1996), assuming sphericity"


def design() -> Design:
    """The factors of the paper's experiment: one between subjects, then one within them."""
    factors = paper_factors(MODES, LEVELS)
    return Design("match", factors, ("rt", "correct"), name=PAPER, schedule_version=1)
