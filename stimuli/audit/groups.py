"""Verdicts on images that are shown one at a time: in groups, or in one pile."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from facespace.stimuli.audit import findings
from facespace.stimuli.audit.files import Measured
from facespace.stimuli.audit.verdicts import IDENTITY, Adviser, Stake, Verdict
from facespace.wording import count

Group = Mapping[str, str]  # each file, and the face that it shows


def group_verdicts(
    groups: Mapping[str, Group],
    measured: Measured,
    adviser: Adviser,
    stake: Stake,
    prefix: str = "",
) -> Iterator[Verdict]:
    """Two groups against each other, or each of more against all the rest.

    If both sides show the same faces, each face is compared with itself.
    """
    names = list(groups)
    for name in names[:1] if len(names) == 2 else names:
        others = [other for other in names if other != name]
        group = groups[name]
        rest: dict[str, str] = {}
        for other in others:
            rest.update(groups[other])
        subject = f'An image of "{name}"'
        if set(group.values()) == set(rest.values()):
            firsts, seconds = (
                _mean_of_each_face(group, measured),
                _mean_of_each_face(rest, measured),
            )
            found = findings.in_pairs(firsts, seconds, subject)
        else:
            found = findings.between_groups(measured.steps(group), measured.steps(rest), subject)
        against = others[0] if len(others) == 1 else "the rest"
        yield adviser.verdict(f"{prefix}{name} against {against}", found, stake)


def _mean_of_each_face(group: Group, measured: Measured) -> np.ndarray:
    files_of = defaultdict(list)
    for file, face in group.items():
        files_of[face].append(file)
    return np.array([measured.steps(files_of[face]).mean(axis=0) for face in sorted(files_of)])


def pile_verdict(
    files: Sequence[str], measured: Measured, adviser: Adviser, *, is_all: bool = True
) -> Verdict:
    """For images that nothing sorts into conditions."""
    name = f"{'All' if is_all else 'The other'} {count(len(files), 'image')}"
    return adviser.verdict(name, findings.among(measured.steps(files), files), IDENTITY)
