"""What a build made, and what it tells the user."""

from dataclasses import dataclass, field
from typing import Any

from facespace.stimuli.matching.quality import Standard
from facespace.stimuli.space.stored import Space
from facespace.stimuli.who import who_is_who
from facespace.study.folder import Study
from facespace.study.paper import MODES
from facespace.study.settings.stimuli import FEWEST_OTHER_FACES, PAPER_LEVELS


@dataclass(frozen=True)
class Built:
    """What a build made.

    A set that is too small for reconstructions has no `levels`. `conditions` are the rows of
    `cues.csv`. `reused` says that the correspondence was kept from the last build. `notes` name
    older outputs that are now stale, and any files that were moved aside.
    """

    study: Study
    space: Space
    levels: tuple[int, ...]
    conditions: list[dict[str, Any]]
    reused: bool
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        faces = len(self.space.names)
        lines = [*self._doubts(), *who_is_who(self.space), *self.notes]
        if self.reused:
            lines.append("The photographs are unchanged, so their correspondence was kept.")
        lines += self._levels_in_words()
        lines.append(
            f"Made {faces * (1 + len(MODES) * len(self.levels)):,} stimuli from {faces} faces."
        )
        if self.levels:
            lines += self._error_table()
        lines.append(f"Look at the stimuli in {self.study.stimuli / 'report.html'}")
        return "\n".join(lines)

    def _levels_in_words(self) -> list[str]:
        """Why the levels are not the paper's, unless the user chose them."""
        faces, most = len(self.space.names), self.space.most_components
        if self.space.settings.components or self.levels == PAPER_LEVELS:
            return []
        if self.levels:
            left_out = faces - most - 1
            whose = f", of which up to {left_out} are one person's," if left_out > 1 else ""
            return [f"With {faces} faces{whose} the top level is {most}, not {PAPER_LEVELS[-1]}."]
        sentence = (
            f"No reconstructions were made, as each needs {FEWEST_OTHER_FACES} faces of other "
            "people. Morphs, averages and the other tools need none, but the 1996 experiment does."
        )
        if most > 0:
            sentence += f" For coarser ones, build with components of at most {most}."
        return [sentence]

    def _doubts(self) -> list[str]:
        record = self.space.record
        lines = [f"Left out {file}: {reason}" for file, reason in record.excluded.items()]
        present = {photograph.sha256 for photograph in record.entries}
        for sha256, correction in record.corrections.items():
            if sha256 not in present:
                lines.append(
                    f"Your correction of {correction.file} was not applied: that photograph has "
                    "gone or changed."
                )
        standard = Standard([photograph.quality for photograph in record.photographs])
        for photograph in record.photographs:
            if standard.is_weak(photograph.quality):
                lines.append(
                    f"Check {photograph.face}: its match is weak. The stimulus report shows it "
                    "first."
                )
            if photograph.doubt:
                lines.append(f"Check {photograph.face}. {photograph.doubt}")
        return lines

    def _error_table(self) -> list[str]:
        header = "".join(f"{level:>8}" for level in self.levels)
        lines = [f"Image error{header}  components"]
        for mode in MODES:
            errors = [f"{row['error']:8.1%}" for row in self.conditions if row["mode"] == mode]
            lines.append(f"  {mode:9}{''.join(errors)}")
        return lines
