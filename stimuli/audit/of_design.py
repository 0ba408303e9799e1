"""The audit of a study of a lab's own design, whose task says what a cue could give away."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from facespace.stimuli.audit import findings
from facespace.stimuli.audit.files import Measured, measure_files
from facespace.stimuli.audit.groups import Group, group_verdicts, pile_verdict
from facespace.stimuli.audit.verdicts import ANSWER, LEVEL, SIDES, Adviser, Verdict
from facespace.study.conditions import IMAGE_COLUMNS
from facespace.study.design import Condition, Design, Factor, Level
from facespace.study.folder import Study

MIN_ROWS = 5  # with fewer, some cue would often point one way in all of them by luck
NOT_OF_THE_IMAGES = ("rotation", "adaptor")  # factors whose levels show the same files
Rows = Sequence[Condition]


def audit_design(study: Study, size_px: int | None) -> tuple[list[Verdict], Measured]:
    design = study.design
    assert design.task is not None
    columns = IMAGE_COLUMNS[design.task]
    files = {row.images[column] for row in design.conditions for column in columns}
    measured = measure_files(study.stimuli, sorted(files), size_px, study.background)
    audit = _DesignAudit(design, measured, Adviser())
    if design.task == "same-different":
        return list(audit.same_and_different()), measured
    if len(columns) == 2:
        return list(audit.pairs(*columns)), measured
    verdicts = [*audit.answers(), *audit.levels()]
    return verdicts or [pile_verdict(sorted(files), measured, audit.adviser)], measured


@dataclass(frozen=True)
class _DesignAudit:
    design: Design
    measured: Measured
    adviser: Adviser

    @property
    def factors(self) -> list[Factor]:
        varied = [factor for factor in self.design.factors if len(factor.levels) > 1]
        return [factor for factor in varied if factor.name not in NOT_OF_THE_IMAGES]

    def conditions(self, is_testable: Callable[[Rows], bool]) -> dict[str, Rows]:
        """The design's cells if each can be tested. Otherwise all rows, and each level that can."""
        rows = self.design.conditions
        cells = _split(rows, self.factors)
        if self.factors and all(is_testable(cell) for cell in cells.values()):
            return cells
        conditions: dict[str, Rows] = {"All trials": rows}
        for factor in self.factors:
            levels = _split(rows, [factor])
            conditions |= {name: level for name, level in levels.items() if is_testable(level)}
        return conditions

    def pairs(self, first: str, second: str) -> Iterator[Verdict]:
        """The right image of each pair against the wrong one or, with no answers, a against b."""
        has_answers = self.design.chance is not None
        subject = "The target" if first == "target" else "The right image"

        def distinct_pairs(rows: Rows) -> list[tuple[str, str]]:
            pairs = []
            for row in rows:
                is_swapped = has_answers and row.answer == second
                one, other = (second, first) if is_swapped else (first, second)
                pairs.append((row.images[one], row.images[other]))
            return list(dict.fromkeys(pairs))

        for name, rows in self.conditions(
            lambda rows: len(distinct_pairs(rows)) >= MIN_ROWS
        ).items():
            firsts, seconds = map(self.measured.steps, zip(*distinct_pairs(rows), strict=True))
            found = findings.in_pairs(firsts, seconds, subject if has_answers else "Image a")
            yield self.adviser.verdict(name, found, ANSWER if has_answers else SIDES)

    def same_and_different(self) -> Iterator[Verdict]:
        """Each condition's "different" pairs against its "same" ones, or else against all such."""

        def gaps(rows: Rows, answer: str) -> np.ndarray:
            pairs = {(row.images["a"], row.images["b"]) for row in rows if row.answer == answer}
            steps_of = self.measured.steps_of
            return np.array([steps_of[a] - steps_of[b] for a, b in sorted(pairs)])

        all_same = gaps(self.design.conditions, "same")
        conditions = self.conditions(lambda rows: len(gaps(rows, "different")) >= MIN_ROWS)
        for name, rows in conditions.items():
            different, same = gaps(rows, "different"), gaps(rows, "same")
            same = same if len(same) else all_same
            found = findings.in_gaps(different, same) if len(different) and len(same) else []
            yield self.adviser.verdict(name, found, ANSWER)

    def answers(self) -> Iterator[Verdict]:
        """The images of each right answer against those of the others."""

        def by_answer(rows: Rows) -> dict[str, Group]:
            groups = defaultdict(list)
            for row in rows:
                if row.answer is not None:
                    groups[row.answer].append(row)
            return {answer: self._files(group) for answer, group in groups.items()}

        def is_testable(rows: Rows) -> bool:
            groups = by_answer(rows).values()
            return len(groups) > 1 and all(len(files) >= MIN_ROWS for files in groups)

        for name, rows in self.conditions(is_testable).items():
            groups = by_answer(rows)
            if len(groups) > 1:
                yield from group_verdicts(groups, self.measured, self.adviser, ANSWER, f"{name}, ")

    def levels(self) -> Iterator[Verdict]:
        """The images at each level of a factor against those at the others."""
        for factor in self.factors:
            cells = _split(self.design.conditions, [factor]).values()
            groups = [self._files(rows) for rows in cells]
            if factor.is_numeric and _is_a_continuum(groups):
                steps = [self.measured.steps(group) for group in groups]
                means = np.array([each.mean(axis=0) for each in steps])
                found = findings.along_continuum(means, [float(each) for each in factor.levels])
                yield self.adviser.verdict(f"Along {factor.label}", found, LEVEL)
            elif not self._restates_the_answer(factor):
                named = _named_groups(factor, groups)
                prefix = f"{factor.label} "
                yield from group_verdicts(named, self.measured, self.adviser, LEVEL, prefix)

    def _files(self, rows: Rows) -> Group:
        item = self.design.item or ""
        return {row.images["image"]: str(row.values.get(item, row.images["image"])) for row in rows}

    def _restates_the_answer(self, factor: Factor) -> bool:
        pairs = {(row.values[factor.name], row.answer) for row in self.design.conditions}
        return len(pairs) == len(factor.levels) == len({answer for _, answer in pairs})


def _is_a_continuum(groups: Sequence[Group]) -> bool:
    """Whether three or more levels show the same faces, or one image each, as along a morph."""
    faces = {frozenset(group.values()) for group in groups}
    return len(groups) > 2 and (len(faces) == 1 or all(len(group) == 1 for group in groups))


def _named_groups(factor: Factor, groups: Sequence[Group]) -> dict[str, Group]:
    """Each level's group. Numbers with few images each, such as ages, are split in two."""
    labels = [factor.level_label(level) for level in factor.levels]
    has_enough = all(len(group) >= MIN_ROWS for group in groups)
    if not factor.is_numeric or has_enough or len(groups) == 2:
        return dict(zip(labels, groups, strict=True))
    half = len(groups) // 2
    low: dict[str, str] = {}
    high: dict[str, str] = {}
    for rank, group in enumerate(groups):
        (low if rank < half else high).update(group)
    return {f"below {labels[half]}": low, f"from {labels[half]}": high}


def _split(rows: Rows, factors: Sequence[Factor]) -> dict[str, Rows]:
    """The rows of each combination of levels, under a name such as `view front, percent 50`."""
    cells = defaultdict(list)
    for row in rows:
        cells[tuple(row.values[factor.name] for factor in factors)].append(row)

    def order(levels: tuple[Level, ...]) -> list[int]:
        return [factor.levels.index(level) for factor, level in zip(factors, levels, strict=True)]

    named: dict[str, Rows] = {}
    for levels in sorted(cells, key=order):
        pairs = zip(factors, levels, strict=True)
        name = ", ".join(f"{factor.label} {factor.level_label(level)}" for factor, level in pairs)
        named[name] = cells[levels]
    return named
