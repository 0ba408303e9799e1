"""A build's cue audit, as the stimulus report and the methods text both judge it."""

from dataclasses import dataclass

from facespace.files.records import parse_records
from facespace.files.text import read_text
from facespace.study.folder import Study

CUES = ("luminance", "contrast", "sharpness", "outline", "area")
BEST_OF_TWO_TESTS_Z = 2.24  # the best of two two-sided tests passes this in 1 of 20 cases


@dataclass(frozen=True)
class CueScore:
    """How often one cue picks the original in one condition, with no look at the target."""

    cue: str
    mode: str
    components: int
    picked: float
    rule: str  # higher, lower, more typical or less typical
    above_guessing: bool


@dataclass(frozen=True)
class StoredVerdict:
    """What the last build or audit said of one condition. With no cue, only `sentence` is given."""

    condition: str
    sentence: str
    evidence: str
    remedy: str


def read_verdicts(study: Study) -> list[StoredVerdict]:
    """The verdicts in `stimuli/cues.csv`. A study of an older release has none until an audit."""
    try:
        verdicts = []
        for row in parse_records(read_text(study.stimuli / "cues.csv")):
            condition = f"{row['mode']} {row['components']}".strip()
            if row["verdict"]:
                verdicts.append(
                    StoredVerdict(condition, row["verdict"], row["evidence"], row["remedy"])
                )
    except (FileNotFoundError, KeyError):
        return []
    return verdicts


def guessing_limit(faces: int) -> float:
    """The share of pairs that a guessing observer stays below, in 19 of 20 conditions."""
    return 0.5 + BEST_OF_TWO_TESTS_Z * 0.5 / faces**0.5


def read_cues(study: Study) -> list[CueScore]:
    """Every score in `stimuli/cues.csv`. A study with no readable audit has none."""
    try:
        rows = parse_records(read_text(study.stimuli / "cues.csv"))
        limit = guessing_limit(len({row["face"] for row in study.stimulus_set.rows}))
        scores = []
        for row in rows:
            for cue in CUES if row["components"] else ():
                picked, rule = float(row[f"{cue}_picked"]), row[f"{cue}_rule"]
                level = int(row["components"])
                scores.append(CueScore(cue, row["mode"], level, picked, rule, picked > limit))
    except (FileNotFoundError, KeyError, ValueError):
        return []
    return scores
