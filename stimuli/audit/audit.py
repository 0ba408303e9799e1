"""`facespace audit`, for a study or any folder of images."""

from dataclasses import dataclass
from pathlib import Path

from facespace.errors import FacespaceError, check_range
from facespace.files.text import PathLike
from facespace.files.writer import earlier_output, writing
from facespace.progress import ProgressCallback, reporting_to
from facespace.stimuli.audit.of_build import build_verdicts, measure_stored
from facespace.stimuli.audit.of_design import audit_design
from facespace.stimuli.audit.of_folder import audit_folder
from facespace.stimuli.audit.verdicts import Verdict
from facespace.stimuli.sets.manifest import Row
from facespace.stimuli.sets.report import displayed_size, write_report
from facespace.stimuli.space.stored import open_space
from facespace.study.folder import Study

MIN_DISPLAY_PX, MAX_DISPLAY_PX = 32, 2048


@dataclass(frozen=True)
class Audit:
    """What an audit found.

    Attributes
    ----------
    verdicts : list of Verdict
        For each `condition`: the `cues` found, a `sentence` on them, and a `remedy`.
    size_px : int
        The width at which the images were measured.
    notes : list of str
        What else the user should know.
    conditions : list of dict
        For a built study, the rows of `cues.csv`.
    report : Path or None
        For a built study, its stimulus report.
    """

    verdicts: list[Verdict]
    size_px: int
    notes: list[str]
    conditions: list[Row]
    report: Path | None

    def __str__(self) -> str:
        lines = [*self.notes, f"Cues measured at {self.size_px} px.", *map(str, self.verdicts)]
        if self.report:
            lines.append(f"Stimulus report: {self.report}")
        return "\n".join(lines)


def audit(
    study: PathLike, *, display_px: int | None = None, progress: ProgressCallback | None = None
) -> Audit:
    """Say for each condition whether a cue that is large enough to see gives the answer away.

    A built study's stimulus report and `cues.csv` are written again. No other file changes.

    Parameters
    ----------
    study : path
        A study that `build` or `new` made, a face tool's folder, or any folder of images, whose
        subfolders are then compared.
    display_px : int, optional
        The images' width on the screen. By default, that of the study's latest session or pilot,
        or else the files' own.
    progress : callable, optional
        Called with a `Progress` as the work goes on. It may raise `Cancelled`.

    Returns
    -------
    Audit
        The `verdicts`, and the `size_px` that they hold for. For a built study, also the
        `conditions` of `cues.csv`, and the path of the `report`.

    Examples
    --------
    >>> for verdict in facespace.audit("study/tools/morph").verdicts:
    ...     print(verdict.condition, verdict.cues, verdict.remedy)
    >>> facespace.audit("study", display_px=512).conditions[1]["sharpness_picked"]
    """
    if display_px is not None:
        check_range("display_px", display_px, MIN_DISPLAY_PX, MAX_DISPLAY_PX)
    folder = Path(study)
    if not folder.is_dir():
        raise FacespaceError(f"{folder} is not a folder. Name a study, or a folder of images.")
    around = Study(folder.resolve().parent)
    if folder.resolve() == around.stimuli and around.settings_file.is_file():
        folder = around.folder
    Study(folder).recover()

    with reporting_to(progress):
        if not Study(folder).settings_file.is_file():
            verdicts, measured = audit_folder(folder, display_px)
        else:
            opened = Study.open(folder)
            display_px = display_px or displayed_size(opened)
            if not opened.has_own_design:
                return _audit_build(opened, display_px)
            verdicts, measured = audit_design(opened, display_px)
    return Audit(verdicts, measured.size_px, measured.notes, [], None)


def _audit_build(study: Study, display_px: int | None) -> Audit:
    space = open_space(study.folder)
    source = earlier_output(study.folder, "build").source
    with writing(study.folder, "build", adds=True, source=source) as draft:
        faces = measure_stored(study, space, display_px)
        conditions = write_report(draft, space, faces, display_px)
    notes = list(draft.notes)
    if not study.levels:
        notes.append("The study has no reconstructions, so only its originals were compared.")
    size_px = display_px or space.settings.size
    verdicts = build_verdicts(space, faces)
    return Audit(verdicts, size_px, notes, conditions, study.stimuli / "report.html")
