"""What the audit says of each condition, and what it advises."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from facespace.stimuli.audit.findings import Finding
from facespace.wording import some

# The option of `build` that removes each cue.
CURES = {
    "luminance": "--match-luminance",
    "contrast": "--match-luminance",
    "sharpness": "--match-detail",
    "outline": "--mask oval",
    "size": "--mask oval",
    "position": "--mask oval",
    "colour": "--grey",
    "background": "--mask oval",
}


@dataclass(frozen=True)
class Stake:
    """What a cue would do to a condition, as the verb for `one` cue and for `several`."""

    one: str
    several: str


ANSWER = Stake("gives the answer away", "give the answer away")
SIDES = Stake("tells the two apart", "tell the two apart")
LEVEL = Stake("gives the level away", "give the level away")
IDENTITY = Stake("tells these images apart", "tell these images apart")


@dataclass(frozen=True)
class Verdict:
    """The audit of one condition.

    Attributes
    ----------
    condition : str
        Its name, such as "TEX 5".
    findings : list of Finding
        The cues that are large enough to see and tell its images apart, most telling first.
    sentence : str
        Whether any cue gives the answer away, and which.
    remedy : str
        What to do about it. Empty if there are no findings.
    """

    condition: str
    findings: list[Finding]
    sentence: str
    remedy: str

    @property
    def cues(self) -> list[str]:
        """The names of the cues that were found."""
        return [finding.cue for finding in self.findings]

    def __str__(self) -> str:
        lines = [f"{self.condition}: {self.sentence}"]
        if self.findings:
            lines += [*(finding.evidence for finding in self.findings), self.remedy]
        return "\n  ".join(lines)


@dataclass(frozen=True)
class Adviser:
    """Words verdicts. `options` are those that the images were built with, if facespace did so."""

    options: Collection[str] | None = None

    @classmethod
    def for_finish(cls, finish: str) -> "Adviser":
        """From what a manifest says in its column `finish`."""
        words = {
            "--match-luminance": "matched luminance",
            "--match-detail": "matched detail",
            "--mask oval": "oval mask",
        }
        return cls([option for option in words if words[option] in finish])

    def verdict(self, condition: str, findings: Sequence[Finding], stake: Stake) -> Verdict:
        if not findings:
            return Verdict(condition, [], f"No cue large enough to see {stake.one}.", "")
        cues = some(finding.cue for finding in findings).capitalize()
        verb = stake.one if len(findings) == 1 else stake.several
        return Verdict(condition, list(findings), f"{cues} {verb}.", self._remedy(findings))

    def _remedy(self, findings: Sequence[Finding]) -> str:
        cures = {finding.cue: CURES[finding.cue] for finding in findings}
        used = self.options or ()
        untried = {cure for cure in cures.values() if cure not in used}
        options = " ".join(cure for cure in dict.fromkeys(CURES.values()) if cure in untried)
        lasting = [cue for cue, cure in cures.items() if cure in used]
        sentences = []
        if self.options is None:
            sentences.append(
                f"Unless that is what you study, make the images alike (facespace build {options} "
                "does so), or choose images that balance it."
            )
        elif options:
            sentences.append(f"Unless that is what you study, build again with {options}.")
        if lasting:
            sentences.append(
                f"The difference in {some(lasting)} remains in spite of the build's options: "
                "report it, or try another --mask."
            )
        return " ".join(sentences)
