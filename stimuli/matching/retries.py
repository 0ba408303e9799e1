"""Escaping a false match: the weakest faces get other starts, and the best result stays."""

import math
from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from facespace.stimuli.matching.match import STEADY_POINTS, Match
from facespace.stimuli.matching.regions import FULL_WEIGHT, part_pixels
from facespace.stimuli.matching.solver import BATCH, Level, Solver
from facespace.stimuli.matching.targets import Targets
from facespace.stimuli.space import frame
from facespace.stimuli.space.images import resized

RETRIED = 0.08  # the share of faces, weakest first, that get other starts after a coarse level
NUDGE = 12  # frame units: a start this far off is beyond the reach of a coarse level
ZOOMS = (0.87, 1, 1.15, 1.32)  # the cascade's box can be a quarter too small, most on dark skin

# A lip's outer edge, or a tuft of beard, can pass for the line between the lips. That hardly lowers
# a whole face's quality, but its mouth's falls below this share of the others'.
WEAK_MOUTH_SHARE = 0.8
USUAL_MOUTH_QUALITY = 0.8  # for faces that are too few to have a typical one
MAX_MOUTHS = 4  # retried at a time. If more are weak, they are open, and flow cannot match them
MOUTH_SHIFTS = (-14, -7, 0, 7, 14)  # frame units, downwards
MOUTH_ROUNDS = 6
FORGETTING_BLUR = 5  # cells: leaves a face's proportions, and none of a false match's bends


def with_weakest_retried(
    solver: Solver, targets: Targets, *, realign: bool, are_members: bool
) -> list[Match]:
    """A level's results, once the weakest faces have been tried at other shapes and sizes."""
    matches = solver.results(_on_the_face(solver))
    if realign:
        matches = [match.aligned(STEADY_POINTS) for match in matches]
    count = max(BATCH, int(len(matches) * RETRIED))
    starts = {}
    for face in _weakest([match.quality for match in matches], count, are_members):
        starts[face] = _reshaped(matches[face]) + (_resized(matches[face]) if realign else [])
    best = _best_attempts(starts, solver, solver.level, targets, are_members)
    return [best.get(face, match) for face, match in enumerate(matches)]


def with_mouths_retried(solver: Solver, targets: Targets, *, are_members: bool) -> list[Match]:
    """A level's results, once any mouth that fits badly has been tried higher and lower."""
    matches = solver.results()
    qualities = solver.qualities(part_pixels("mouth", solver.level.size))
    typical = np.median(qualities) if are_members else USUAL_MOUTH_QUALITY
    starts = {}
    for face in _weakest(qualities, MAX_MOUTHS, are_members):
        if qualities[face] < WEAK_MOUTH_SHARE * typical:
            starts[face] = _with_the_mouth_moved(matches[face])
    longer = replace(solver.level, rounds=MOUTH_ROUNDS)
    best = _best_attempts(starts, solver, longer, targets, are_members)
    return [best.get(face, match) for face, match in enumerate(matches)]


def _on_the_face(solver: Solver) -> np.ndarray:
    return resized(solver.region, solver.level.size) > FULL_WEIGHT


def _weakest(qualities: list[float], count: int, are_members: bool) -> list[int]:
    if are_members:  # or the two faces of a pair would each take the other's place
        count = min(count, math.ceil(len(qualities) / 2))
    return list(np.argsort(qualities)[:count])


def _best_attempts(
    starts: Mapping[int, list[Match]],
    solver: Solver,
    level: Level,
    targets: Targets,
    are_members: bool,
) -> dict[int, Match]:
    """For some of a `solver`'s faces, the best match that any of their `starts` leads to."""
    if not starts:
        return {}
    owners = [face for face in starts for _ in starts[face]]
    every_start = [start for face in starts for start in starts[face]]
    trial = Solver(every_start, level, solver.region, solver.marks)
    trial.run(targets, without=np.array(owners) if are_members else None)
    attempts = zip(owners, trial.results(_on_the_face(solver)), strict=True)
    return dict(sorted(attempts, key=lambda pair: pair[1].quality))  # the best comes last


def _with_the_mouth_moved(match: Match) -> list[Match]:
    """A match as it is, and with a fresh lower face whose mouth lies at several heights."""
    y = frame.centres(frame.GRID)[..., 1:]
    below_the_nose = np.interp(y, [frame.NOSE_Y, frame.MOUTH_Y - 12], [0, 1]).astype(np.float32)
    smooth = cv2.GaussianBlur(match.shape, (0, 0), FORGETTING_BLUR)
    starts = [match]
    for shift in MOUTH_SHIFTS:
        lower_face = smooth + np.array([0, shift], np.float32)
        shape = match.shape + below_the_nose * (lower_face - match.shape)
        starts.append(replace(match, shape=shape))
    return starts


def _reshaped(match: Match) -> list[Match]:
    """A match as it is, and with its lower face longer, shorter, wider and narrower."""
    x, y = np.moveaxis(frame.centres(frame.GRID), 2, 0)
    below_the_eyes = np.clip((y - 110) / 60, 0, 1.6)
    towards_the_sides = np.clip((x - frame.CENTRE) / 75, -1, 1) ** 3
    below_the_forehead = np.clip((y - 40) / 80, 0, 1)
    longer = np.dstack([np.zeros_like(x), below_the_eyes])
    wider = np.dstack([towards_the_sides * below_the_forehead, np.zeros_like(y)])
    nudges = (0, longer, -longer, wider, -wider)
    return [replace(match, shape=match.shape + NUDGE * nudge) for nudge in nudges]


def _resized(match: Match) -> list[Match]:
    """Fresh starts at other sizes, and at each size wherever else the face might be."""
    starts = []
    for place in (match, *match.rivals):
        for factor in ZOOMS:
            is_tried_already = place is match and factor == 1
            if not is_tried_already:
                placement = place.placement @ frame.zoom(factor, frame.BETWEEN_PUPILS)
                starts.append(Match(place.patch, placement, marks=match.marks))
    return starts
