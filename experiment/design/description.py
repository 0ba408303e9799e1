"""A design in words, with its trials and its likely length."""

from facespace.experiment.design.counterbalancing import Plan
from facespace.experiment.design.trial import Step, Trial
from facespace.experiment.tasks import make_trial, task_of
from facespace.study.design import Design, Factor
from facespace.study.settings.experiment import ExperimentSettings
from facespace.wording import count, some

USUAL_RESPONSE_S = 1.5
INSTRUCTIONS_S = 60
USUAL_BREAK_S = 30
ROLES_IN_WORDS = {
    "between": "Between subjects",
    "blocked": "In blocks, in counterbalanced orders",
    "mixed": "From trial to trial",
    "adaptive": "Chosen by a staircase",
}


def describe(plan: Plan, settings: ExperimentSettings) -> str:
    design = plan.design
    lines = [f"Task: {design.task}. The subject {task_of(design).summary}."]
    if settings.question_text:
        lines.append(f"Question: {settings.question_text}")
    lines.append(_responses(design))
    lines += [_factor(factor) for factor in design.factors]
    if design.item:
        items = {condition.values[design.item] for condition in design.conditions}
        lines.append(f"Item: {design.item} ({len(items):,}).")
    factors = {factor.name for factor in design.factors}
    others = [name for name in design.conditions[0].values if name not in {*factors, design.item}]
    if others:
        lines.append(f"Also in the log: {some(others)}.")
    lines.append(_trials(plan, settings))
    if plan.cells > 1:
        lines.append(f"The design is balanced after every {plan.cells} subjects.")
    return "\n".join(lines)


def _responses(design: Design) -> str:
    scored = "Answers are right or wrong." if design.chance else "They are not scored."
    return f"Responses: {', '.join(design.responses)}. {scored}"


def _factor(factor: Factor) -> str:
    return f"{ROLES_IN_WORDS[factor.role]}: {factor.with_levels}."


def _trials(plan: Plan, settings: ExperimentSettings) -> str:
    design = plan.design
    if design.staircase_trials and design.adaptive:
        staircases = plan.trials // design.staircase_trials
        made_of = f"{count(staircases, 'staircase')} of {design.staircase_trials}"
    else:
        times = "once" if design.repeats == 1 else f"{design.repeats} times"
        made_of = f"{count(plan.trials // design.repeats, 'condition')}, each {times}"
    minutes = max(1, round(likely_length_s(plan, settings) / 60))
    return (
        f"Each subject does {count(plan.trials, 'trial')} in {count(len(plan.blocks), 'block')} "
        f"({made_of}), which takes about {count(minutes, 'minute')}."
    )


def likely_length_s(plan: Plan, settings: ExperimentSettings) -> float:
    design = plan.design
    steps = [Step(1, 1, condition, "left") for condition in design.conditions]

    def mean_trial_s(after_pause: bool) -> float:
        trials = [make_trial(step, design, settings, after_pause=after_pause) for step in steps]
        return sum(map(_before_onset_s, trials)) / len(trials) + USUAL_RESPONSE_S

    breaks_inside = (plan.trials_per_block - 1) // (settings.break_every or plan.trials_per_block)
    pauses = len(plan.blocks) * (1 + breaks_inside)
    other_trials = plan.trials + settings.practice_trials - pauses
    break_s = max(USUAL_BREAK_S, settings.min_break_s)
    trials_s = pauses * mean_trial_s(True) + other_trials * mean_trial_s(False)
    return INSTRUCTIONS_S + trials_s + (pauses - 1) * break_s


def _before_onset_s(trial: Trial) -> float:
    return sum(screen.seconds or 0 for screen in trial.before)
