"""How one head's surface departs from the average."""

from functools import cache
from typing import NamedTuple

import numpy as np

from facespace.stimuli.synthetic.chart import U, V, bell, mirrored, mix, step
from facespace.stimuli.synthetic.sculpture import average_surface
from facespace.stimuli.synthetic.variation import Chance, Head

EVERYWHERE = 1000  # a sigma so wide that the trait does not fade


class Trait(NamedTuple):
    """One way in which heads differ. It acts about a place and its mirror image, and fades away.

    It moves the surface "out" from the midline, "down" or "forward" by mm, or makes it "wider" or
    "taller" by a fraction.
    """

    kind: str
    u: float
    v: float
    sigma_u: float
    sigma_v: float
    sd: float  # within a sex
    male: float  # half of men's lead over women


TRAITS = {
    "head width": Trait("wider", 0, 0, EVERYWHERE, EVERYWHERE, 0.02, 0.01),
    "face length": Trait("taller", 0, 15, EVERYWHERE, EVERYWHERE, 0.019, 0.01),
    "forehead width": Trait("wider", 0, -65, EVERYWHERE, 35, 0.028, 0),
    "forehead height": Trait("down", 0, -85, EVERYWHERE, 28, 2.5, 0),
    "forehead slope": Trait("forward", 0, -75, 60, 30, 3, -0.8),
    "cheek width": Trait("out", 85, 20, 28, 24, 1.5, 0),
    "jaw width": Trait("out", 75, 80, 30, 22, 2.0, 1.3),
    "jaw angle": Trait("down", 62, 84, 22, 22, 2.0, 1.2),
    "neck width": Trait("wider", 0, 140, EVERYWHERE, 30, 0.045, 0.05),
    "chin width": Trait("out", 24, 108, 16, 14, 1.5, 1.15),
    "chin length": Trait("down", 0, 116, 45, 20, 2.2, 0.9),
    "chin projection": Trait("forward", 0, 103, 18, 11, 2.2, 0.4),
    "chin cleft": Trait("forward", 0, 104, 3, 6, 0.35, -0.1),
    "cheekbones": Trait("forward", 48, 20, 14, 12, 1.6, 0),
    "cheek fullness": Trait("forward", 44, 52, 16, 20, 2.4, -0.5),
    "cheek apples": Trait("forward", 32, 38, 9, 11, 1.0, -0.2),
    "brow ridge": Trait("forward", 18, -18, 22, 7, 1.2, 0.7),
    "brow height": Trait("down", 33, -20, 30, 10, 1.25, 0.95),
    "brow arch": Trait("down", 43, -20, 11, 9, 0.7, 0.25),
    "brow slant": Trait("down", 12, -17, 11, 9, 0.7, 0),
    "brow thickness": Trait("taller", 32, -18, 26, 5, 0.1, 0.09),
    "brow spacing": Trait("out", 13, -17, 8, 7, 1.2, -0.4),
    "eye spacing": Trait("out", 32, -2, 17, 20, 1.2, 0),
    "eye width": Trait("wider", 31.5, 0, 14, 11, 0.055, -0.015),
    "eye opening": Trait("taller", 31.5, 0.5, 14, 6, 0.095, -0.04),
    "eye slant": Trait("down", 47, 0, 7, 9, 0.8, 0.25),
    "inner eye corner": Trait("down", 16, 2, 5, 7, 0.55, 0),
    "eye depth": Trait("forward", 29, 0, 14, 9, 1.5, -0.3),
    "lid fold": Trait("down", 33, -9, 13, 2.6, 0.55, 0.15),
    "eye bags": Trait("forward", 31, 11, 10, 3.5, 0.45, 0),
    "nose length": Trait("down", 0, 42, 19, 15, 1.9, 0.3),
    "nose width": Trait("wider", 0, 41, 19, 12, 0.08, 0.055),
    "nose projection": Trait("forward", 0, 34, 9, 12, 2.0, 0.8),
    "nose tip height": Trait("down", 0, 41, 6.5, 8, 1.1, 0.3),
    "nose tip width": Trait("wider", 0, 36, 7, 7, 0.12, 0),
    "bridge height": Trait("forward", 0, 4, 7, 14, 1.6, 0.6),
    "bridge width": Trait("wider", 0, 14, 9, 13, 0.12, 0.02),
    "mouth height": Trait("down", 0, 70, 32, 15, 1.5, 0.3),
    "mouth width": Trait("wider", 0, 69, 30, 13, 0.07, 0.012),
    "mouth corners": Trait("down", 27, 69, 9, 10, 0.8, 0),
    "mouth projection": Trait("forward", 0, 68, 20, 13, 1.8, 0),
    "lip fullness": Trait("taller", 0, 68.5, 22, 9, 0.15, -0.05),
    "upper lip": Trait("down", 0, 60, 14, 4, 0.7, 0.15),
    "lower lip": Trait("down", 0, 79, 14, 5, 0.9, 0),
    "lower lip projection": Trait("forward", 0, 74, 13, 4, 0.7, 0),
    "ear protrusion": Trait("out", 116, 12, 12, 34, 1.6, 0.3),
    "ear height": Trait("down", 105, 20, 16, 40, 2.5, 0),
    "ear length": Trait("taller", 105, 20, 14, 40, 0.06, 0.02),
}
X, Y, Z = range(3)
AXES = {"out": X, "wider": X, "down": Y, "taller": Y, "forward": Z}

# What no trait names, as SD in mm at each scale in mm. Slopes are small, so that nothing folds.
IRREGULARITY = {64: 0.45, 32: 0.5, 16: 0.42, 8: 0.19}  # of x and y
UNEVENNESS = {64: 0.9, 32: 0.6, 16: 0.25}  # of z, where shading shows every bump


def surface(head: Head) -> np.ndarray:
    """Maps of the head's x, y and z in mm: (3, v, u)."""
    chance = Chance(head, "shape")
    amounts = np.array([chance.trait(t.sd, t.male) for t in TRAITS.values()], np.float32)
    axes, columns, rows = _trait_maps()
    result = average_surface().copy()
    for axis, sd_by_scale in ((X, IRREGULARITY), (Y, IRREGULARITY), (Z, UNEVENNESS)):
        acts_here = axes == axis
        sign = _sign_in_the_mirror(axis)
        half = mix(columns[:, acts_here] * amounts[acts_here], rows[acts_here, None])[:, 0]
        result[axis] += mirrored(half, sign) + chance.field(sd_by_scale, sign) * _softness()
    return result


@cache
def _softness() -> np.ndarray:
    """A map of how irregular the surface may be: less on the skull, whose outline is smooth."""
    return mirrored(0.25 + 0.75 * step(np.hypot(U, V - 30), 105, 60))


def _frontal(offset: np.ndarray) -> np.ndarray:
    """Roughly the x of an offset in u, which levels off where the surface turns to the side."""
    return 78 * np.tanh(np.sinh(offset / 78))


@cache
def _trait_maps() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each trait's axis, and the column and the row whose product is its map."""
    axes, columns, rows = [], [], []
    for trait in TRAITS.values():
        axis = AXES[trait.kind]
        row = _across(trait, U - trait.u)
        if trait.u != 0:  # the twin on the other side reaches over the midline
            row += _sign_in_the_mirror(axis) * _across(trait, -U - trait.u)
        column = bell(V - trait.v, trait.sigma_v)
        if trait.kind == "taller":
            column *= V - trait.v
        axes.append(axis)
        columns.append(column)
        rows.append(row)
    return np.array(axes), np.hstack(columns), np.vstack(rows)


def _across(trait: Trait, offsets: np.ndarray) -> np.ndarray:
    """How much a trait moves the surface at these offsets in u from its place."""
    fade = bell(offsets, trait.sigma_u)
    return fade * _frontal(offsets) if trait.kind == "wider" else fade


def _sign_in_the_mirror(axis: int) -> int:
    return -1 if axis == X else 1
