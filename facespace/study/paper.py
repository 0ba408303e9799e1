"""The default Design: the match-to-sample experiment of Troje & Vetter (1996), section 3.4."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from facespace.errors import FacespaceError
from facespace.shuffling import shuffled
from facespace.study.conditions import FIXED_RESPONSES
from facespace.study.design import Condition, Design, Factor
from facespace.study.settings import Settings
from facespace.study.settings.stimuli import PAPER_LEVELS
from facespace.study.stimulus_set import MANIFEST, RESTORE, StimulusSet

PAPER = "1996"  # the Design's name
ORIG = "ORIG"
MODES = ("TEX", "SHP", "BTH", "PIX")
LEVEL_COLUMN = "components"
PAPER_MEASURES = ("rt", "correct")
SUBJECTS_PER_GROUP = 6
MANIFEST_COLUMNS = ("face", "mode", "components", "file", "sha256")


@dataclass(frozen=True)
class Stimulus:
    """One image that `build` made. ORIG has no `components`."""

    face: str
    mode: str
    components: int | None
    file: str
    sha256: str


def is_original(row: Mapping[str, str]) -> bool:
    """Whether a manifest's row is the ORIG of some reconstructions."""
    return row.get("mode") == ORIG


def built_stimuli(stimuli: StimulusSet) -> list[Stimulus]:
    try:
        return [
            Stimulus(
                face=row["face"],
                mode=row["mode"],
                components=int(row["components"]) if row["components"] else None,
                file=row["file"],
                sha256=row["sha256"],
            )
            for row in stimuli.rows
        ]
    except (KeyError, ValueError):
        raise FacespaceError(f"{stimuli.folder / MANIFEST} has been edited. {RESTORE}") from None


def built_levels(stimuli: StimulusSet) -> list[int]:
    """The numbers of components that were built, in increasing order."""
    return sorted({s.components for s in built_stimuli(stimuli) if s.components is not None})


def level_name(components: int) -> str:
    """The paper's name for a level of QUALITY, such as REC05."""
    return f"REC{components:02d}"


def paper_factors(modes: Iterable[str], levels: Iterable[int]) -> tuple[Factor, Factor]:
    """MODE between subjects, in the paper's order, and QUALITY blocked within them."""
    in_order = tuple(sorted(levels))
    names = {level: level_name(level) for level in in_order}
    return (
        Factor("mode", "between", tuple(sorted(modes, key=MODES.index)), "MODE"),
        Factor("components", "blocked", in_order, "QUALITY", names),  # type: ignore[arg-type]
    )


def paper_outline(modes: Iterable[str] = MODES, levels: Iterable[int] = PAPER_LEVELS) -> Design:
    """All that an analysis needs of the paper's Design. It has no conditions to run."""
    return Design(
        task="match",
        factors=paper_factors(modes, levels),
        measures=PAPER_MEASURES,
        item="face",
        chance=0.5,
        responses=FIXED_RESPONSES["match"],
        name=PAPER,
        schedule_version=1,
    )


def paper_design(stimuli: StimulusSet, settings: Settings) -> Design:
    """Each block shows each face once: its original, against one reconstruction."""
    chosen = settings.experiment
    files = {(s.face, s.mode, s.components): s.file for s in built_stimuli(stimuli)}
    levels = sorted(chosen.levels or built_levels(stimuli))
    faces = shuffled({face for face, mode, _ in files if mode == ORIG}, settings.seed, "faces")
    if not faces:
        raise FacespaceError(f"{stimuli.folder / MANIFEST} lists no stimuli. {RESTORE}")
    if not built_levels(stimuli):
        raise FacespaceError(
            f"{stimuli.folder.parent} has no reconstructions for the 1996 experiment, as its "
            f"{len(faces)} faces are too few. Build it again with more people or fewer components. "
            "Or make an experiment of its morphs or other images, with facespace new."
        )

    def condition(face: str, mode: str, level: int) -> Condition:
        reconstruction = files.get((face, mode, level))
        if reconstruction is None:
            raise FacespaceError(
                f"{stimuli.folder / MANIFEST} has no {mode} image of {face} at {level} components. "
                f"The levels built are {built_levels(stimuli)}. Correct `experiment.levels` or "
                "`experiment.modes` in study.toml, or build the study again."
            )
        return Condition(
            images={"target": files[face, ORIG, None], "foil": reconstruction},
            values={"mode": mode, "components": level, "face": face, "file": reconstruction},
            answer="target",
        )

    def conditions_of(some_faces: Sequence[str]) -> tuple[Condition, ...]:
        return tuple(
            condition(face, mode, level)
            for mode in chosen.modes
            for level in levels
            for face in some_faces
        )

    spare_faces = faces[chosen.faces_per_block :]
    return replace(
        paper_outline(chosen.modes, levels),
        conditions=conditions_of(faces[: chosen.faces_per_block]),
        practice=conditions_of(spare_faces[: chosen.practice_trials]),
    )
