"""Who gets which condition, and which trial comes when. Pure: no files, screen or clock.

Every choice follows from the study's seed by SHA-256 or `random.random`, which are the same on
every system and in every Python. A session therefore resumes, and two booths agree, anywhere.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from random import Random
from typing import Literal, TypeVar

from facespace.errors import FacespaceError
from facespace.study.folder import Study
from facespace.study.paper import ORIG, built_stimuli

T = TypeVar("T")
Side = Literal["left", "right"]

MAX_RUN = 4  # trials in a row with the same correct side
MAX_SLOTS = 5000


@dataclass(frozen=True)
class Slot:
    """One subject's place in the plan. `order` is the component level of each block."""

    number: int
    mode: str
    order: tuple[int, ...]


@dataclass(frozen=True)
class Trial:
    """`block` is 0 in practice; `number` counts from 1 in each block."""

    block: int
    number: int
    face: str
    mode: str
    components: int
    correct_side: Side


def shuffled(items: Iterable[T], *key: object) -> list[T]:
    """`items` in a random order that depends on `key` alone."""
    salt = repr(key)
    return sorted(items, key=lambda item: sha256(f"{salt}{item}".encode()).digest())


def block_orders(levels: tuple[int, ...]) -> list[tuple[int, ...]]:
    """A Williams square: each level equally often in each place and after each other level.

    Up to three levels these are all the permutations, as in the paper.
    """
    n = len(levels)
    steps = [(i + 1) // 2 if i % 2 else -(i // 2) for i in range(n)]
    rows = [tuple(levels[(start + step) % n] for step in steps) for start in range(n)]
    return sorted({*rows, *(row[::-1] for row in rows)})


def correct_sides(count: int, *key: object) -> list[Side]:
    """Sides balanced to within one, with no run longer than `MAX_RUN`."""
    random = Random(repr(key)).random
    lefts = (count + (random() < 0.5)) // 2
    remaining: dict[Side, int] = {"left": lefts, "right": count - lefts}
    sides: list[Side] = []
    run = 0
    for to_go in range(count, 0, -1):
        side: Side = "left" if random() * to_go < remaining["left"] else "right"
        other: Side = "right" if side == "left" else "left"
        too_long = run == MAX_RUN and sides[-1] == side
        # Each of this side's remaining trials can break up only one run of the other's.
        if too_long or remaining[other] > MAX_RUN * remaining[side]:
            side = other
        run = run + 1 if sides[-1:] == [side] else 1
        remaining[side] -= 1
        sides.append(side)
    return sides


@dataclass(frozen=True)
class Plan:
    """MODE between subjects, QUALITY blocked within them (Troje & Vetter 1996, section 3.4)."""

    seed: int
    modes: tuple[str, ...]
    levels: tuple[int, ...]
    faces: tuple[str, ...]  # each block shows each of these once
    spare_faces: tuple[str, ...] = ()  # for practice only
    practice_trials: int = 0

    @classmethod
    def of(cls, study: Study) -> "Plan":
        settings, seed = study.settings.experiment, study.settings.seed
        levels = tuple(sorted(settings.levels or study.levels))
        faces = shuffled(
            {s.face for s in built_stimuli(study.stimulus_set) if s.mode == ORIG}, seed, "faces"
        )
        if not faces or not levels:
            raise FacespaceError(f"{study.manifest_file} lists no stimuli. Build the study again.")
        built = {(s.face, s.mode, s.components) for s in built_stimuli(study.stimulus_set)}
        wanted = ((face, mode, k) for mode in settings.modes for k in levels for face in faces)
        if missing := next((image for image in wanted if image not in built), None):
            raise FacespaceError(
                f"{study.manifest_file} has no {missing[1]} image of {missing[0]} at {missing[2]} "
                f"components. The levels built are {study.levels}. Correct experiment.modes or "
                f"experiment.levels in {study.settings_file}, or build the study again."
            )
        used = settings.faces_per_block
        shown, spare = tuple(faces[:used]), tuple(faces[used:][: settings.practice_trials])
        return cls(seed, settings.modes, levels, shown, spare, settings.practice_trials)

    @property
    def cells(self) -> int:
        """The subjects that fill every mode × order cell once."""
        return len(self.modes) * len(block_orders(self.levels))

    @property
    def trials(self) -> int:
        """Each subject's trials, without practice."""
        return len(self.levels) * len(self.faces)

    def slot(self, number: int) -> Slot:
        """Each round of slots has every mode once; each cycle has every cell once."""
        if not 1 <= number <= MAX_SLOTS:
            raise FacespaceError(f"There is no slot {number}. Choose one from 1 to {MAX_SLOTS}.")
        cycle, place = divmod(number - 1, self.cells)
        round_, seat = divmod(place, len(self.modes))
        mode = shuffled(self.modes, self.seed, "modes", cycle, round_)[seat]
        orders = shuffled(block_orders(self.levels), self.seed, "orders", cycle, mode)
        return Slot(number, mode, orders[round_])

    def schedule(self, slot: Slot) -> list[Trial]:
        """A slot's trials in order. Practice mixes the levels, and uses spare faces if any."""
        key = (self.seed, slot.number)
        pool = shuffled(self.spare_faces or self.faces, *key, "practice")
        practice = [
            (pool[i % len(pool)], self.levels[i % len(self.levels)])
            for i in range(self.practice_trials)
        ]
        blocks = [practice] + [
            [(face, level) for face in shuffled(self.faces, *key, level)] for level in slot.order
        ]
        return [
            Trial(block, number, face, slot.mode, level, side)
            for block, items in enumerate(blocks)
            for number, ((face, level), side) in enumerate(
                zip(items, correct_sides(len(items), *key, block), strict=True), 1
            )
        ]
