"""The methods section, from what the sessions recorded. What they did not record is not said."""

from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version
from math import factorial
from statistics import mean, stdev

from facespace import __version__
from facespace.analysis.report.notation import count, fixed, some
from facespace.analysis.report.results import Results
from facespace.analysis.trials.exclusions import trial_counts
from facespace.study.sessions import SessionInfo

SPEED_AND_ACCURACY = "as accurately and as quickly as possible"
MODE_MEANINGS = {
    "TEX": "texture reconstructed",
    "SHP": "shape reconstructed",
    "BTH": "both shape and texture reconstructed",
    "PIX": "reconstructed in pixel space",
}


def methods_section(results: Results) -> list[str]:
    """Paragraphs on the subjects and design, the procedure, and the analysis."""
    if not results.group_sizes:
        return []
    known = results.data.sessions
    infos = [known[name] for name in results.tables["subjects"]["subject"] if name in known]
    paragraphs = [
        _subjects(results, infos) + _design(results),
        _procedure(results, infos) if infos else [],
        _analysis(results),
    ]
    return [" ".join(filter(None, sentences)) for sentences in paragraphs if sentences]


def _span(values: Iterable[float | None], digits: int = 1) -> str:
    """A recorded value, or its range if sessions differ; empty if none has it."""
    known = [round(value, digits) for value in values if value is not None]
    return " to ".join(f"{v:g}" for v in sorted({min(known), max(known)})) if known else ""


def _tally(label: str, answers: list[str | None]) -> str:
    if not any(answers):
        return ""
    tally = Counter((answer or "not recorded").strip().lower() for answer in answers)
    return f"{label}: {some(f'{n} {answer}' for answer, n in tally.most_common())}."


def _subjects(results: Results, infos: list[SessionInfo]) -> list[str]:
    noun = f"{results.kind} subject" if results.data.mark else "subject"
    sentences = [f"The data of {count(sum(results.group_sizes.values()), noun)} were analysed."]
    people = [info.participant for info in infos]
    if ages := [person.age for person in people if person.age is not None]:
        spread = f", SD = {fixed(stdev(ages), 1)}" if len(ages) > 1 else ""
        known = f"; recorded for {len(ages)}" if len(ages) < len(people) else ""
        sentences.append(
            f"They were aged {_span(ages)} years (M = {fixed(mean(ages), 1)}{spread}{known})."
        )
    sentences.append(_tally("Gender", [person.gender for person in people]))
    sentences.append(_tally("Vision", [person.vision for person in people]))
    for unit in ("subject", "session"):
        reasons = Counter(row["reason"] for row in results.data.exclusions if row["unit"] == unit)
        if total := reasons.total():
            listed = "; ".join(f"{reason}: {n}" for reason, n in reasons.items())
            sentences.append(f"The analysis left out {count(total, f'further {unit}')} ({listed}).")
    return sentences


def _design(results: Results) -> list[str]:
    groups = some(
        f"{mode} ({MODE_MEANINGS[mode] + ', ' if mode in MODE_MEANINGS else ''}n = {n})"
        for mode, n in results.group_sizes.items()
    )
    sentences = [
        f"Following Troje and Vetter (1996), the kind of reconstruction (MODE) was a "
        f"between-subjects factor: {groups}. The number of principal components (QUALITY) was a "
        f"within-subjects factor: {some(results.means['rt'], 20)}."
    ]
    orders = results.tables["counterbalancing"]
    if orders["order"].nunique() > 1:
        every = orders["order"].nunique() == factorial(results.means["rt"].shape[1])
        complete = every and orders["subjects"].nunique() == 1
        sentences.append(
            f"Block order was {'' if complete else 'not '}completely counterbalanced: in each "
            f"group, each of {orders['order'].nunique()} orders was used by "
            f"{_span(orders['subjects'])} of the subjects."
        )
    return sentences


def _procedure(results: Results, infos: list[SessionInfo]) -> list[str]:
    info = infos[0]  # sessions with one fingerprint share their settings
    settings, trials = info.settings, results.data.analysed
    sentences = [
        f"Each subject did {count(len(info.order), 'block')} of "
        f"{count(info.trials_per_block, 'trial')}, one for each level of QUALITY, with "
        f"{count(trials['face'].nunique(), 'face')} in all."
    ]
    if results.kind == "simulated":
        return [
            *sentences,
            "No person took part: choices and response times came from facespace's simulated "
            "observer, and are no evidence about human perception.",
        ]
    if practice := settings.get("practice_trials"):
        sentences.append(f"Before them came {count(practice, 'practice trial')} with feedback.")
    if fixation := settings.get("fixation_s"):
        sentences.append(f"Each trial began with a fixation cross for {fixation:g} s.")
    exposure, timeout = settings.get("exposure_s"), settings.get("timeout_s")
    sentences.append(
        "A target face appeared above two test faces, the same image and its reconstruction, "
        + (f"for at most {exposure:g} s." if exposure else "until the response.")
    )
    keys = [settings.get(f"{side}_key", side) for side in ("left", "right")]
    names = "left or right arrow" if keys == ["left", "right"] else f'"{keys[0]}" or "{keys[1]}"'
    sentences.append(f"Subjects chose the identical image with the {names} key.")
    if all(SPEED_AND_ACCURACY in info.instructions for info in infos):
        sentences.append(f"They were told to respond {SPEED_AND_ACCURACY}.")
    if timeout:
        sentences.append(f"A trial with no response within {timeout:g} s counted as an error.")
    sentences.append(f"The blocks gave {'' if settings.get('feedback') else 'no '}feedback.")
    if displays := [info.display for info in infos if info.display]:
        screens = some(sorted({"{} × {}".format(*d.resolution_px) for d in displays}))
        refresh = _span((d.refresh_hz for d in displays), 0)
        sentences.append(
            f"The three images together spanned {_span(d.extent_deg for d in displays)}° in width "
            f"at a viewing distance of {_span(d.distance_cm for d in displays)} cm. Each was "
            f"{_span(d.image_px for d in displays)} pixels wide, on a screen "
            f"{_span(d.screen_width_cm for d in displays)} cm wide ({screens} pixels"
            + (f", {refresh} Hz)." if refresh else ").")
        )
        if gamma := _span((d.gamma for d in displays), 2):
            corrected = sum(d.gamma is not None for d in displays)
            sentences.append(f"A gamma of {gamma} was corrected in {count(corrected, 'session')}.")
    software = [
        f"{label} {some(sorted(found))}"
        for name, label in (("facespace", "facespace"), ("psychopy", "PsychoPy"))
        if (found := {info.versions[name] for info in infos if name in info.versions})
    ]
    if software:
        sentences.append(f"The experiment ran in {' with '.join(software)}.")
    if interrupted := sum(bool(info.interruptions) for info in infos):
        sentences.append(f"Interruptions occurred in {count(interrupted, 'session')}.")
    return sentences


def _analysis(results: Results) -> list[str]:
    trials = results.data.analysed
    sentences = [
        "Error rate and mean response time, over correct and incorrect trials, were computed for "
        "each subject and level."
    ]
    left_out = "; ".join(f"{reason}: {n:,}" for reason, n in trial_counts(results.data).items())
    sentences.append(
        f"Some trials were left out ({left_out})." if left_out else "No trial was trimmed."
    )
    if timeouts := (trials["status"] == "timeout").sum():
        sentences.append(f"Timeouts ({timeouts:,}) counted as errors and had no response time.")
    if repeated := (trials["status"] == "repeated").sum():
        sentences.append(f"Trials shown again after an interruption ({repeated:,}) were kept.")
    if results.anova.empty:
        return sentences
    sentences.append(
        "Each measure entered a MODE × QUALITY mixed ANOVA with type III sums of squares "
        f"(facespace {__version__}, pingouin {version('pingouin')}), at α = .05."
    )
    if results.anova["eps_gg"].notna().any():
        sentences.append("Tests that involve QUALITY are Greenhouse–Geisser corrected.")
    return [
        *sentences,
        "The p values of pairwise comparisons and simple effects are Holm corrected.",
    ]
