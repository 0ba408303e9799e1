"""What the audit says of each condition, and what it advises."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from facespace.stimuli.audit.findings import Finding
from facespace.wording import some

# Settings of `build`, as messages name them: the command line and the app each reword them.
MATCH_LUMINANCE = "`match_luminance=True`"
MATCH_DETAIL = "`match_detail=True`"
OVAL_MASK = "`mask='oval'`"
GREY = "`colour=False`"
CURES = {
    "luminance": MATCH_LUMINANCE,
    "contrast": MATCH_LUMINANCE,
    "sharpness": MATCH_DETAIL,
    "outline": OVAL_MASK,
    "size": OVAL_MASK,
    "position": OVAL_MASK,
    "colour": GREY,
    "background": OVAL_MASK,
}
WORDS_IN_A_MANIFEST = {
    MATCH_LUMINANCE: "matched luminance",
    MATCH_DETAIL: "matched detail",
    OVAL_MASK: "oval mask",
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
    """Words verdicts.

    `tried` are the cures that the images were built with, or None if that is not known. A build
    does not renew the pictures of a tool, so with `is_from_a_tool` the remedy says to do that too.
    """

    tried: Collection[str] | None = None
    is_from_a_tool: bool = False

    @classmethod
    def for_finish(cls, finish: str, *, is_from_a_tool: bool = False) -> "Adviser":
        """From what a manifest says in its column `finish`."""
        tried = [cure for cure, words in WORDS_IN_A_MANIFEST.items() if words in finish]
        return cls(tried, is_from_a_tool)

    def verdict(self, condition: str, findings: Sequence[Finding], stake: Stake) -> Verdict:
        if not findings:
            return Verdict(condition, [], f"No cue large enough to see {stake.one}.", "")
        cues = some(finding.cue for finding in findings).capitalize()
        verb = stake.one if len(findings) == 1 else stake.several
        return Verdict(condition, list(findings), f"{cues} {verb}.", self._remedy(findings))

    def _remedy(self, findings: Sequence[Finding]) -> str:
        tried = self.tried or ()
        lasting = [finding.cue for finding in findings if CURES[finding.cue] in tried]
        cues_to_cure = {finding.cue for finding in findings} - set(lasting)
        cures = some(dict.fromkeys(cure for cue, cure in CURES.items() if cue in cues_to_cure))
        sentences = []
        if self.tried is None:
            sentences.append(
                "Unless that is what you study, choose images that balance it, or make them alike "
                f"by a build with {cures}."
            )
        elif cures:
            afterwards = ", and then make these pictures again" if self.is_from_a_tool else ""
            sentences.append(
                f"Unless that is what you study, build again with {cures}{afterwards}."
            )
        if lasting:
            sentences.append(
                f"The difference in {some(lasting)} remains in spite of the build's options: "
                "report it, or try another `mask`."
            )
        return " ".join(sentences)
