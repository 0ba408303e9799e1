"""Real sessions with no window, whose scripted subject always presses the first key."""

from contextlib import ExitStack

from facespace.experiment.design.counterbalancing import Plan
from facespace.experiment.design.schedule import Schedule
from facespace.experiment.design.trial import Answer
from facespace.experiment.sessions.log import SessionLog, replay
from facespace.experiment.sessions.log_rows import log_columns, new_info, session_stem, trial_row
from facespace.experiment.sessions.request import Circumstances, Request
from facespace.experiment.tasks import make_trial
from facespace.study.folder import Study
from facespace.study.sessions import Session


def schedule_of(folder, slot):
    study = Study(folder)
    plan = Plan(study.design, study.settings.seed)
    return Schedule(plan, plan.slot(slot), study.settings.experiment.practice_trials)


def steps_of(schedule, respond=lambda step: None):
    steps = []
    while not schedule.is_finished:
        steps.append(schedule.next_step())
        schedule.record(steps[-1], respond(steps[-1]))
    return steps


def open_log(path, stack, new=None):
    return SessionLog(path, stack, log_columns(Study(path.parents[1])), new)


def claim(folder, subject, stack, resume=False):
    """Take a slot as `run` does, and return its schedule and its open log."""
    request = Request(Study.open(folder), subject, "real", resume=resume)
    return request.claim(stack, Circumstances(None, {}, "", {}))


def answer_next(log, trials=1):
    study = Study(log.path.parents[1])
    schedule = schedule_of(study.folder, log.info.slot)
    replay(Session(log.path, log.info), schedule)
    for _ in range(trials):
        trial = make_trial(schedule.next_step(), study.design, study.settings.experiment)
        option = trial.options[0]
        answer = Answer(option.response, option.key, 0.5, 1.0, {"fixation": 1.0, "exposure": 0.5})
        log.showing()
        log.append(trial_row(log.info, trial, answer))
        schedule.record(trial.step, option.response)


def sit(folder, subject, slot, trials=9):
    """Log some trials of a new session, and return its JSON file."""
    info = new_info(Study.open(folder), schedule_of(folder, slot), subject, "real")
    path = folder / "sessions" / f"{session_stem(subject, f'{slot:08}')}.json"
    with ExitStack() as stack:
        answer_next(open_log(path, stack, info), trials)
    return path
