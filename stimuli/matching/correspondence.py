"""Dense correspondence: coarse-to-fine optical flow from a synthetic average reference.

Each face is matched not to the plain average, but to the blend of the *other* faces' textures that
most resembles it, so that a beard meets a beard. The mean displacement is taken out in each round,
which keeps the reference at the average shape.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from facespace.progress import with_progress
from facespace.stimuli.matching.flow import Prior
from facespace.stimuli.matching.hairline import with_hairline
from facespace.stimuli.matching.match import STEADY_POINTS, Match, shared_marks
from facespace.stimuli.matching.regions import (
    EARS_TOP_Y,
    JAW_TOP_Y,
    core,
    ears_and_neck,
    part_pixels,
)
from facespace.stimuli.matching.retries import with_mouths_retried, with_weakest_retried
from facespace.stimuli.matching.smooth_edge import (
    nearness_to_the_edge,
    with_even_chin,
    with_smooth_edge,
)
from facespace.stimuli.matching.solver import (
    MAX_ANCHORED,
    MAX_MIRRORED,
    Level,
    Panel,
    Solver,
    Window,
)
from facespace.stimuli.matching.targets import Targets
from facespace.stimuli.space import frame

# Below 64 px, a moustache or the edge of a lip passes for the line between the lips.
COARSE_LEVELS = (Level(64, 4, 6.0), Level(96, 3, 8.0), Level(128, 2, 8.0))
# Brows, lids and lips lie level, so that in fine detail a sideways pull is mostly that of hairs.
FULL_LEVEL = Level(256, 2, 16.0, Window(top=13, side=44), Prior(across=0.35))
ALIGNED_LEVEL = Level(256, 3, 16.0)  # such an image may have its face anywhere in the frame
# Brows, lids, nostrils and lips get a last, small correction. A looser prior matches pores.
FINE_PRIOR = Prior(sd=0.7, knee=6, slope=2.2, cosines=56, across=1, asymmetric=0.6, iterations=5)
FINE_LEVEL = Level(448, 2, 36.0, Window(top=13, side=36), FINE_PRIOR)
# The edge is matched again by itself, to targets that have like hair and like necks.
EDGE_PRIOR = Prior(sd=2.5, cosines=32, across=1, asymmetric=0.5, iterations=8)
JAW_LEVEL = Level(192, 2, 20.0, Window(top=20, side=44), EDGE_PRIOR)
EARS_LEVELS = (Level(96, 3, 4.0, prior=EDGE_PRIOR), Level(160, 5, 6.0, prior=EDGE_PRIOR))

CHIN_Y = 205  # a template's point below this is on the chin
PANEL = 128  # the most faces that are matched to each other. Further ones are matched to these

Groups = Sequence[Sequence[Match]]


def correspond(
    matches: Sequence[Match],
    region: np.ndarray,
    *,
    realign: bool,
    panel: Panel | None = None,
    whole_head: bool = False,
    is_easy: bool = False,
) -> list[Match]:
    """Match faces to each other, or to a `panel`. `region` weighs the cells of the grid.

    `realign` is for photographs: the placements follow the match, and the face's parts are where
    the frame expects them. Their outlines are then smoothed, unless it is the `whole_head` that is
    matched, with its ears and hairline. If the set `is_easy`, its last corrections take one round.
    """
    groups = [matches[start : start + PANEL] for start in range(0, len(matches), PANEL)]
    matched = correspond_in_groups(
        groups, region, realign=realign, panel=panel, whole_head=whole_head, is_easy=is_easy
    )
    return [match for group in matched for match in group]


def correspond_in_groups(
    groups: Groups,
    region: np.ndarray,
    *,
    realign: bool,
    panel: Panel | None,
    whole_head: bool,
    is_easy: bool,
) -> Groups:
    """The same for groups of about a PANEL of faces, none of which affects another's matches."""
    if not groups:
        return []
    levels = _levels(realign, whole_head, is_easy)
    label = "Matching faces" if sum(map(len, groups)) > 1 else ""
    for level in with_progress(levels, label, len(levels)):
        groups = _after_level(groups, level, region, realign, panel)
    return [_finished(group, realign, panel, whole_head) for group in groups]


def is_an_easy_set(members: int, has_open_mouths: bool) -> bool:
    """Many closed mouths make clean targets, which are reached in fewer rounds."""
    return members > MAX_MIRRORED and not has_open_mouths


def _levels(realign: bool, whole_head: bool, is_easy: bool) -> list[Level]:
    if not realign:
        return [*COARSE_LEVELS, ALIGNED_LEVEL]
    ears = EARS_LEVELS if whole_head else ()
    fine, jaw = (
        replace(level, rounds=1) if is_easy else level for level in (FINE_LEVEL, JAW_LEVEL)
    )
    return [*COARSE_LEVELS, FULL_LEVEL, fine, *ears, jaw]


def _after_level(
    groups: Groups, level: Level, region: np.ndarray, realign: bool, panel: Panel | None
) -> Groups:
    """The matches after one level. The last levels only add to a part of each shape."""
    freedom = None
    if level.prior == FINE_PRIOR:
        freedom = level.window.fading_to_its_edge()
    elif level.prior == EDGE_PRIOR:
        freedom = nearness_to_the_edge()
        top_y = EARS_TOP_Y if level in EARS_LEVELS else JAW_TOP_Y
        region = ears_and_neck(top_y) * (freedom > 0)
    targets = panel.targets(level, region) if panel else None

    def solved(group: Sequence[Match]) -> list[Match]:
        marks = panel.marks if panel else shared_marks(group)
        solver = Solver(group, level, region, marks, freedom=freedom, symmetric=realign)
        matches = _results(solver, solver.run(targets), realign, are_members=panel is None)
        return [match.aligned(STEADY_POINTS) for match in matches] if realign else matches

    return [solved(group) for group in groups]


def _results(solver: Solver, targets: Targets, realign: bool, are_members: bool) -> list[Match]:
    """A level's matches. At two of the levels, those that may be false are tried again."""
    level = solver.level
    # A few faces make so poor a target that only more detail tells the true match from a false one.
    are_few = realign and are_members and len(solver.matches) <= MAX_ANCHORED
    if level == COARSE_LEVELS[1 if are_few else 0]:
        return with_weakest_retried(solver, targets, realign=realign, are_members=are_members)
    if realign and level == COARSE_LEVELS[-1]:
        return with_mouths_retried(solver, targets, are_members=are_members)
    if level.size == frame.SIZE:  # the size at which quality is defined
        return _with_qualities(solver, has_parts=realign)
    return solver.results()


def _with_qualities(solver: Solver, has_parts: bool) -> list[Match]:
    window = solver.level.window
    matches = solver.results(window.pixels_of(core(solver.region, frame.SIZE)))
    if not has_parts:
        return matches
    insides = [part_pixels(part, frame.SIZE) for part in frame.PARTS]
    of_parts = [solver.qualities(window.pixels_of(inside)) for inside in insides]
    return [
        replace(match, part_qualities=tuple(qualities))
        for match, *qualities in zip(matches, *of_parts, strict=True)
    ]


def _finished(
    matches: Sequence[Match], realign: bool, panel: Panel | None, whole_head: bool
) -> list[Match]:
    marks = panel.marks if panel else shared_marks(matches)

    def finished(match: Match) -> Match:
        if realign:
            match = _with_its_edge(match, marks, whole_head)
        return replace(match, shape=frame.unfolded(match.shape))

    return [finished(match) for match in matches]


def _with_its_edge(match: Match, marks: Mapping[int, np.ndarray], whole_head: bool) -> Match:
    """A match with a tidy chin, and with its hairline or else a smooth outline.

    Where a user's template has placed the chin or the hairline, that stands.
    """
    in_reference = marks.get(len(match.marks_in_frame()), np.empty((0, 2)))
    if not (in_reference[:, 1] > CHIN_Y).any():
        match = replace(match, shape=with_even_chin(match.shape))
    if whole_head:
        return with_hairline(match, in_reference)
    return replace(match, shape=with_smooth_edge(match.shape))
