"""Simulated subjects, through the same plan and into the same files as real ones."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facespace.errors import FacespaceError
from facespace.experiment.design.plan import MAX_SLOTS, Plan, Side, Trial
from facespace.experiment.sessions.images import Images
from facespace.experiment.sessions.observer import respond, visible_differences
from facespace.experiment.sessions.rows import HEADER, Response, file_stem, new_info, trial_cells
from facespace.files.records import csv_text
from facespace.files.text import PathLike, staged
from facespace.parallel import parallel_map
from facespace.study.folder import Study
from facespace.study.paper import Stimulus
from facespace.study.sessions import FOLDERS
from facespace.study.settings.experiment import ExperimentSettings


@dataclass(frozen=True)
class Simulation:
    folder: Path
    subjects: int
    trials: int

    def __str__(self) -> str:
        return (
            f"Wrote {self.subjects} simulated subjects ({self.trials:,} trials) to {self.folder}.\n"
            "They come from a model that looks at the images, and say nothing about people."
        )


def simulate(study: PathLike, *, subjects: int | None = None) -> Simulation:
    """Fill the design with simulated subjects, in place of any earlier simulated ones.

    By default there is one for each mode × order cell. Real sessions and slots are untouched.
    """
    if subjects is not None and not 1 <= subjects <= MAX_SLOTS:
        raise FacespaceError(f"Cannot simulate {subjects} subjects. Choose 1 to {MAX_SLOTS}.")
    opened = Study.open(study)
    folder = opened.folder / FOLDERS["simulated"]
    with opened.locked(), staged(folder, replace=True) as draft:
        plan, images = Plan.of(opened), Images(opened)
        slots = [plan.slot(number + 1) for number in range(subjects or plan.cells)]
        differences = _look(images, plan)
        total = 0
        for slot in slots:
            trials = plan.schedule(slot)
            shown = [images.reconstruction(trial) for trial in trials]
            rng = np.random.default_rng([plan.seed, slot.number])
            answers = respond(np.array([differences[s] for s in shown]), rng)
            responses = _responses(trials, *answers, opened.settings.experiment)

            info = new_info(opened, plan, slot, f"simulated-{slot.number:03}", "simulated")
            info = info.model_copy(update={"finished": info.started})
            rows = (
                trial_cells(info, trial, stimulus.file, response)
                for trial, stimulus, response in zip(trials, shown, responses, strict=True)
            )
            stem = file_stem(info.subject, info.fingerprint[:8])
            (draft / f"{stem}.csv").write_bytes((HEADER + csv_text(rows)).encode())
            (draft / f"{stem}.json").write_bytes(info.model_dump_json(indent=2).encode())
            total += len(trials)
    return Simulation(folder, len(slots), total)


def _look(images: Images, plan: Plan) -> dict[Stimulus, float]:
    """How visibly each of the plan's reconstructions differs from its original."""

    def look_at(face: str) -> dict[Stimulus, float]:
        shown = [images.find(face, mode, level) for mode in plan.modes for level in plan.levels]
        pixels = [np.asarray(images.load(stimulus)) for stimulus in (images.find(face), *shown)]
        return dict(zip(shown, visible_differences(*pixels), strict=True))

    per_face = parallel_map(look_at, plan.faces + plan.spare_faces)
    return {stimulus: value for values in per_face for stimulus, value in values.items()}


def _responses(
    trials: list[Trial], correct: np.ndarray, rts_s: np.ndarray, settings: ExperimentSettings
) -> list[Response]:
    responses = []
    clock_s, limit_s = 0.0, settings.timeout_s or np.inf
    for trial, is_correct, rt_s in zip(trials, correct.tolist(), rts_s.tolist(), strict=True):
        clock_s += settings.fixation_s
        side: Side = "left" if is_correct == (trial.correct_side == "left") else "right"
        given, taken_s = (side, rt_s) if rt_s <= limit_s else (None, None)
        responses.append(Response(given, taken_s, clock_s, settings.fixation_s))
        clock_s += min(rt_s, limit_s)
    return responses
