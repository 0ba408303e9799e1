"""Heads as values, and the seeded chance that makes each one differ from the average."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .chart import SIGNED_U, V, bell

MASCULINITY = {"female": -1, "male": 1}
LIMIT_SD = 2.3  # rarer values of several traits at once look like caricature
ASYMMETRY = 0.3  # of a random field's size: faces are nearly, not exactly, symmetric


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
        self.random = np.random.default_rng([*(head.seed or ()), *aspect.encode()])
        self.masculinity = MASCULINITY.get(head.sex, 0)
        self.individuality = float(head.seed is not None)

    def trait(self, sd: float, male: float = 0) -> float:
        """A normal deviate, about a mean of `male` for men and minus that for women."""
        score = max(-LIMIT_SD, min(LIMIT_SD, self.random.standard_normal()))
        return sd * self.individuality * score + male * self.masculinity

    def noise(self, *shape: int) -> np.ndarray:
        """White noise of unit variance."""
        uniform = self.random.random(shape, dtype=np.float32)
        return (uniform - 0.5) * (12**0.5 * self.individuality)

    def field(self, sd_by_scale: dict[float, float], mirror: int = 1) -> np.ndarray:
        """A smooth random map, with the given SD at each scale in mm.

        Its left is close to `mirror` times its right, or is independent if `mirror` is 0.
        """
        downs, acrosses = [], []
        for scale, sd in sd_by_scale.items():
            down, across = _bells(scale)
            weights = self.noise(down.shape[1], len(across))
            if mirror:
                twin = mirror * weights[:, ::-1]
                weights = ((weights + twin) + ASYMMETRY * (weights - twin)) / 2**0.5
            downs.append(down)
            acrosses.append(sd * weights @ across)
        return np.hstack(downs) @ np.vstack(acrosses)


@cache
def _bells(scale_mm: float) -> tuple[np.ndarray, np.ndarray]:
    """Overlapping bells down and across a map, whose squares sum to one at every texel."""
    reach = round(0.75 * float(SIGNED_U.max()) / scale_mm)
    centres = np.arange(-reach, reach + 1, dtype=np.float32) * scale_mm * 1.4
    bells = bell(SIGNED_U - centres[:, None], scale_mm)
    bells /= np.linalg.norm(bells, axis=0)
    return bells.T[: len(V)], bells
