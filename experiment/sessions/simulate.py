"""`facespace simulate`: simulated subjects, through the same schedules and files as real ones."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np

from facespace.errors import FacespaceError, check_range
from facespace.experiment.design.counterbalancing import MAX_SLOTS, Plan
from facespace.experiment.design.schedule import Schedule
from facespace.experiment.design.trial import Answer, Trial
from facespace.experiment.sessions import race_observer
from facespace.experiment.sessions.log_rows import (
    Row,
    log_columns,
    new_info,
    session_stem,
    trial_row,
)
from facespace.experiment.sessions.stated_observer import StatedObserver, StatedSubject
from facespace.experiment.tasks import follows_a_pause, make_trial
from facespace.files.records import csv_text
from facespace.files.text import PathLike
from facespace.files.writer import writing
from facespace.progress import ProgressCallback, reporting_to, with_progress
from facespace.study.folder import Study
from facespace.study.sessions import FOLDERS, SessionInfo

MIN_OWN_SUBJECTS = 12  # by default, in a lab's own design

Respond = Callable[[Trial], tuple[str, float]]  # gives a response and its RT
NewSubject = Callable[[Schedule, np.random.Generator], Respond]


@dataclass(frozen=True)
class Simulation:
    """Where the simulated sessions are, and the `observer` that answered, in words."""

    folder: Path
    subjects: int
    trials: int
    observer: str

    def __str__(self) -> str:
        return (
            f"Wrote {self.subjects} simulated subjects ({self.trials:,} trials) to {self.folder}.\n"
            f"{self.observer}\nThey come from a model, and say nothing about people."
        )


def simulate(
    study: PathLike,
    *,
    subjects: int | None = None,
    threshold: float | None = None,
    width: float | None = None,
    bias: float | None = None,
    effects: Mapping[str, float] | None = None,
    progress: ProgressCallback | None = None,
) -> Simulation:
    """Fill the design with simulated subjects, in place of any earlier simulated ones.

    Real sessions and slots are untouched. The paper's task has an observer that looks at the
    images. A lab's own design has one with the values that are stated here.

    Parameters
    ----------
    study
        The study's folder.
    subjects
        By default, every group gets every order of blocks equally often.
    threshold, width
        The middle of the psychometric function along a numeric factor, and its span from 5% to
        95%. By default, the middle of the levels and half their range.
    bias
        Added to every trial's z. With no numeric factor, it is 0.5 by default.
    effects
        For other factors, the change from the first level to the last: of the threshold if there
        is one, and otherwise of z.
    progress
        Is told of each subject, and may raise `Cancelled`.

    Returns
    -------
    Simulation
        The `folder`, the numbers of `subjects` and `trials`, and the `observer` in words.

    Examples
    --------
    >>> facespace.simulate("study", threshold=50, effects={"adaptor": 10}).subjects
    12
    """
    if subjects is not None:
        check_range("subjects", subjects, 1, MAX_SLOTS)
    opened = Study.open(study)
    plan, columns = Plan(opened.design, opened.settings.seed), log_columns(opened)
    if subjects is None:
        cycles = ceil(MIN_OWN_SUBJECTS / plan.cells) if opened.has_own_design else 1
        subjects = min(cycles * plan.cells, MAX_SLOTS)

    trials = 0
    with reporting_to(progress), writing(opened.folder, "simulate") as draft:
        if opened.has_own_design:
            observer = StatedObserver(opened, threshold, width, bias, effects or {})
            new_subject, description = _stated(observer), observer.description()
        elif (threshold, width, bias) != (None, None, None) or effects:
            raise FacespaceError(
                "The observer of the paper's task looks at the images, so it takes no "
                "`threshold`, `width`, `bias` or `effects`. Leave them out."
            )
        else:
            new_subject, description = _racing(opened), race_observer.DESCRIPTION

        for number in with_progress(range(1, subjects + 1), "Simulating", subjects):
            schedule = Schedule(plan, plan.slot(number), opened.settings.experiment.practice_trials)
            info = new_info(opened, schedule, f"simulated-{number:03}", "simulated")
            info = info.model_copy(update={"finished": info.started, "observer": description})
            respond = new_subject(schedule, np.random.default_rng([plan.seed, number]))
            rows = _sit(opened, info, schedule, respond)
            cells = ([row.get(column) for column in columns] for row in rows)
            stem = f"{FOLDERS['simulated']}/{session_stem(info.subject, info.fingerprint[:8])}"
            draft.write(f"{stem}.csv", csv_text([columns, *cells]))
            draft.write(f"{stem}.json", info.as_json())
            trials += len(schedule)
    return Simulation(opened.folder / FOLDERS["simulated"], subjects, trials, description)


def _stated(observer: StatedObserver) -> NewSubject:
    return lambda schedule, rng: StatedSubject(observer, rng).respond


def _racing(study: Study) -> NewSubject:
    design = study.design
    visible = race_observer.look_at(study.stimulus_set, design.conditions + design.practice)

    def new_subject(schedule: Schedule, rng: np.random.Generator) -> Respond:
        pairs = map(race_observer.pair_of, schedule.conditions_to_come())
        answers = iter(race_observer.respond([visible[pair] for pair in pairs], rng))
        return lambda trial: next(answers)

    return new_subject


def _sit(study: Study, info: SessionInfo, schedule: Schedule, respond: Respond) -> Iterator[Row]:
    """A session's rows. Every screen lasts just as long as planned."""
    design, settings = study.design, study.settings.experiment
    clock_s = 0.0
    while not schedule.is_finished:
        step = schedule.next_step()
        trial = make_trial(step, design, settings, after_pause=follows_a_pause(step, settings))
        response, rt_s = respond(trial)
        is_timeout = settings.timeout_s is not None and rt_s > settings.timeout_s
        waited_s = min(rt_s, settings.timeout_s or rt_s)

        times_s = {screen.name: screen.duration_s() or 0.0 for screen in trial.before}
        clock_s += sum(times_s.values())
        left_s = waited_s
        for screen in (trial.stimulus, *trial.after):
            times_s[screen.name] = min(left_s, screen.duration_s() or left_s)
            left_s -= times_s[screen.name]
        if is_timeout:
            answer = Answer(None, None, None, clock_s, times_s)
        else:
            answer = Answer(response, trial.key_for(response), rt_s, clock_s, times_s)
        clock_s += waited_s
        schedule.record(step, answer.response)
        yield trial_row(info, trial, answer)
