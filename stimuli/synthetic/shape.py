"""How one head's surface departs from the average."""

from functools import cache

import numpy as np

from facespace.stimuli.synthetic.chart import U, V, bell, mirrored, mix, step
from facespace.stimuli.synthetic.sculpture import average_surface
from facespace.stimuli.synthetic.variation import Chance, Head

EVERYWHERE = 1000  # a sigma so wide that the trait does not fade

# Each trait acts about a place (u, v) and its mirror image, and fades with two sigmas. It moves the
# surface "out" from the midline, "down" or "forward" by mm, or makes it "wider" or "taller" by a
# fraction. The last two numbers are the SD within a sex, and half of men's lead over women.
TRAITS = {
    "head width": ("wider", 0, 0, EVERYWHERE, EVERYWHERE, 0.02, 0.01),
    "face length": ("taller", 0, 15, EVERYWHERE, EVERYWHERE, 0.019, 0.01),
    "forehead width": ("wider", 0, -65, EVERYWHERE, 35, 0.028, 0),
    "forehead height": ("down", 0, -85, EVERYWHERE, 28, 2.5, 0),
    "forehead slope": ("forward", 0, -75, 60, 30, 3, -0.8),
    "cheek width": ("out", 85, 20, 28, 24, 1.5, 0),
    "jaw width": ("out", 75, 80, 30, 22, 2.0, 1.3),
    "jaw angle": ("down", 62, 84, 22, 22, 2.0, 1.2),
    "neck width": ("wider", 0, 140, EVERYWHERE, 30, 0.045, 0.05),
    "chin width": ("out", 24, 108, 16, 14, 1.5, 1.15),
    "chin length": ("down", 0, 116, 45, 20, 2.2, 0.9),
    "chin projection": ("forward", 0, 103, 18, 11, 2.2, 0.4),
    "chin cleft": ("forward", 0, 104, 3, 6, 0.35, -0.1),
    "cheekbones": ("forward", 48, 20, 14, 12, 1.6, 0),
    "cheek fullness": ("forward", 44, 52, 16, 20, 2.4, -0.5),
    "cheek apples": ("forward", 32, 38, 9, 11, 1.0, -0.2),
    "brow ridge": ("forward", 18, -18, 22, 7, 1.2, 0.7),
    "brow height": ("down", 33, -20, 30, 10, 1.25, 0.95),
    "brow arch": ("down", 43, -20, 11, 9, 0.7, 0.25),
    "brow slant": ("down", 12, -17, 11, 9, 0.7, 0),
    "brow thickness": ("taller", 32, -18, 26, 5, 0.1, 0.09),
    "brow spacing": ("out", 13, -17, 8, 7, 1.2, -0.4),
    "eye spacing": ("out", 32, -2, 17, 20, 1.2, 0),
    "eye width": ("wider", 31.5, 0, 14, 11, 0.055, -0.015),
    "eye opening": ("taller", 31.5, 0.5, 14, 6, 0.095, -0.04),
    "eye slant": ("down", 47, 0, 7, 9, 0.8, 0.25),
    "inner eye corner": ("down", 16, 2, 5, 7, 0.55, 0),
    "eye depth": ("forward", 29, 0, 14, 9, 1.5, -0.3),
    "lid fold": ("down", 33, -9, 13, 2.6, 0.55, 0.15),
    "eye bags": ("forward", 31, 11, 10, 3.5, 0.45, 0),
    "nose length": ("down", 0, 42, 19, 15, 1.9, 0.3),
    "nose width": ("wider", 0, 41, 19, 12, 0.08, 0.055),
    "nose projection": ("forward", 0, 34, 9, 12, 2.0, 0.8),
    "nose tip height": ("down", 0, 41, 6.5, 8, 1.1, 0.3),
    "nose tip width": ("wider", 0, 36, 7, 7, 0.12, 0),
    "bridge height": ("forward", 0, 4, 7, 14, 1.6, 0.6),
    "bridge width": ("wider", 0, 14, 9, 13, 0.12, 0.02),
    "mouth height": ("down", 0, 70, 32, 15, 1.5, 0.3),
    "mouth width": ("wider", 0, 69, 30, 13, 0.07, 0.012),
    "mouth corners": ("down", 27, 69, 9, 10, 0.8, 0),
    "mouth projection": ("forward", 0, 68, 20, 13, 1.8, 0),
    "lip fullness": ("taller", 0, 68.5, 22, 9, 0.15, -0.05),
    "upper lip": ("down", 0, 60, 14, 4, 0.7, 0.15),
    "lower lip": ("down", 0, 79, 14, 5, 0.9, 0),
    "lower lip projection": ("forward", 0, 74, 13, 4, 0.7, 0),
    "ear protrusion": ("out", 116, 12, 12, 34, 1.6, 0.3),
    "ear height": ("down", 105, 20, 16, 40, 2.5, 0),
    "ear length": ("taller", 105, 20, 14, 40, 0.06, 0.02),
}
AXES = {"out": 0, "wider": 0, "down": 1, "taller": 1, "forward": 2}

# What no trait names, as SD in mm at each scale in mm. Slopes are small, so that nothing folds.
IRREGULARITY = {64: 0.45, 32: 0.5, 16: 0.42, 8: 0.19}  # of x and y
UNEVENNESS = {64: 0.9, 32: 0.6, 16: 0.25}  # of z, where shading shows every bump


def surface(head: Head) -> np.ndarray:
    """Maps of the head's x, y and z in mm: (3, v, u)."""
    chance = Chance(head, "shape")
    amounts = np.array([chance.trait(*trait[-2:]) for trait in TRAITS.values()], np.float32)
    axes, down, across = _trait_maps()
    result = average_surface().copy()
    for axis, sds in enumerate([IRREGULARITY, IRREGULARITY, UNEVENNESS]):
        chosen, sign = axes == axis, 1 if axis else -1
        half = mix(down[:, chosen] * amounts[chosen], across[chosen, None])[:, 0]
        result[axis] += mirrored(half, sign) + chance.field(sds, sign) * _softness()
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
    axes, downs, acrosses = [], [], []
    for kind, u, v, sigma_u, sigma_v, _, _ in TRAITS.values():
        offsets = np.vstack([U - u, -U - u])  # from the place, of each texel and of its twin
        across, twin = bell(offsets, sigma_u) * (_frontal(offsets) if kind == "wider" else 1)
        if u:
            across += twin if AXES[kind] else -twin
        axes.append(AXES[kind])
        acrosses.append(across)
        downs.append(bell(V - v, sigma_v) * (V - v if kind == "taller" else 1))
    return np.array(axes), np.hstack(downs), np.vstack(acrosses)
