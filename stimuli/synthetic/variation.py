"""Heads as values, and the seeded chance that makes each one differ from the average."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import default_rng

from facespace.stimuli.synthetic.chart import TEXELS, TEXELS_PER_MM

MASCULINITY = {"female": -1, "male": 1}
LIMIT_SD = 2.3  # rarer values of several traits at once look like caricature
ASYMMETRY = 0.45  # of a random field's size: faces are nearly, not exactly, symmetric
SPLINE_GAIN = 0.48  # the share of white noise's SD that is left after smooth enlargement


@dataclass(frozen=True)
class Head:
    """One synthetic person. Everything about them follows from `sex` and `seed`."""

    name: str
    sex: str
    seed: tuple[int, int] | None


def make_heads(count: int, seed: int) -> list[Head]:
    """Women and men in turn. A larger `count` adds heads and leaves the first ones as they were."""
    sexes = list(MASCULINITY)
    return [Head(f"head{i + 1:03}", sexes[i % 2], (seed, i)) for i in range(count)]


def average_head() -> Head:
    """The head that the others vary about. It is midway between the sexes, so has sex "none"."""
    return Head("average", "none", None)


class Chance:
    """One head's departures from the average in one `aspect`, such as its shape or its eyes."""

    def __init__(self, head: Head, aspect: str) -> None:
        is_average = head.seed is None
        head_seed = () if head.seed is None else head.seed
        self.random = default_rng([*head_seed, *aspect.encode()])
        self.masculinity = MASCULINITY.get(head.sex, 0)
        self.individuality = 0.0 if is_average else 1.0

    def trait(self, sd: float, male: float = 0) -> float:
        """A normal deviate, about a mean of `male` for men and minus that for women."""
        score = max(-LIMIT_SD, min(LIMIT_SD, self.random.standard_normal()))
        return sd * self.individuality * score + male * self.masculinity

    def noise(self, *shape: int) -> np.ndarray:
        """White noise of unit variance."""
        uniform = self.random.random(shape, dtype=np.float32)
        return (uniform - 0.5) * (12**0.5 * self.individuality)

    def field(self, sd_by_scale: dict[int, float], mirror: int = 1) -> np.ndarray:
        """A smooth random map, with the given SD at each scale in mm. Scales are powers of two.

        Its left is close to `mirror` times its right, or is independent if `mirror` is 0.
        """
        scale_mm = max(sd_by_scale)
        cells = TEXELS // (scale_mm * TEXELS_PER_MM) + 2
        field: np.ndarray = np.zeros((cells, cells), np.float32)
        while scale_mm >= 1:  # each round doubles the map, and the last leaves it in texels
            if scale_mm in sd_by_scale:
                field += sd_by_scale[scale_mm] / SPLINE_GAIN * self.noise(*field.shape)
            field = cv2.pyrUp(field)[:TEXELS, :TEXELS]
            scale_mm //= 2
        if mirror == 0:
            return field
        this_side = (1 + ASYMMETRY) / 2**0.5
        other_side = mirror * (1 - ASYMMETRY) / 2**0.5
        return cv2.addWeighted(field, this_side, cv2.flip(field, 1), other_side, 0)
