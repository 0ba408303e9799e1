"""The methods' sentences on the screen and the software, and on times as they were measured."""

import pandas as pd

from facespace.analysis.report.notation import fixed, span
from facespace.study.sessions import Display, SessionInfo
from facespace.study.settings.experiment import ExperimentSettings
from facespace.wording import count, some

MEASURED_SCREENS = {"fixation_s": "cross", "first_s": "first image", "gap_s": "blank screen"}
CLOCK_ROUNDING_S = 0.001
SOFTWARE = {"facespace": "facespace", "psychopy": "PsychoPy"}


def measured_times(trials: pd.DataFrame, settings: ExperimentSettings) -> list[str]:
    """What the logs say of the screens' times. Those of release 1 have only the cross's."""
    sentences = []
    if settings.exposure_s or settings.exposure_frames:
        sentences.append(_exposure(trials))
    for column, screen in MEASURED_SCREENS.items():
        times = _numbers(trials, column).dropna()
        if getattr(settings, column) and len(times):
            sentences.append(f"As measured, the {screen} lasted {_milliseconds(times)}.")
    dropped = _numbers(trials, "dropped_frames").dropna()
    if dropped.any():
        share = f"{(dropped > 0).sum():,} of {count(len(dropped), 'trial')}"
        sentences.append(f"Frames were dropped in {share}.")
    return sentences


def _exposure(trials: pd.DataFrame) -> str:
    """A response ends the exposure, so only later responses show how long it would have been."""
    exposure = _numbers(trials, "exposure_s")
    whole = exposure[_numbers(trials, "rt") > exposure + CLOCK_ROUNDING_S]
    if exposure.isna().all():
        return "The exposure was not measured."
    if whole.empty:
        return "No response came after the end of the exposure."
    return (
        f"As measured in {count(len(whole), 'trial')} with a later response, the exposure "
        f"lasted {_milliseconds(whole)}."
    )


def _numbers(trials: pd.DataFrame, column: str) -> pd.Series:
    """A logged column's numbers: NaN wherever a session did not record it."""
    return pd.to_numeric(trials.reindex(columns=[column])[column], errors="coerce")


def _milliseconds(seconds: pd.Series) -> str:
    extremes = span(seconds * 1000)
    if " to " not in extremes:
        return f"{extremes} ms"
    return f"{fixed(seconds.mean() * 1000, 1)} ms on average (range {extremes})"


def apparatus_sentences(infos: list[SessionInfo]) -> list[str]:
    displays = [info.display for info in infos if info.display]
    sentences = _screen(displays) if displays else []
    software = []
    for key, name in SOFTWARE.items():
        versions = sorted({info.versions[key] for info in infos if key in info.versions})
        if versions:
            software.append(f"{name} {some(versions)}")
    if software:
        sentences.append(f"The experiment ran in {' with '.join(software)}.")
    interrupted = sum(bool(info.interruptions) for info in infos)
    if interrupted:
        sentences.append(f"Interruptions occurred in {count(interrupted, 'session')}.")
    return sentences


def _screen(displays: list[Display]) -> list[str]:
    resolutions = sorted({"{} × {}".format(*display.resolution_px) for display in displays})
    details = f"{some(resolutions)} pixels"
    # Without vertical sync, the recorded rate is that of drawing, and not the screen's.
    rates = span((display.refresh_hz for display in displays if display.vsync is not False), 0)
    if rates:
        details += f", {rates} Hz"
    width = span(display.screen_width_cm for display in displays)
    distance = span(display.distance_cm for display in displays)
    sentences = [
        f"The screen was {width} cm wide ({details}), at a viewing distance of {distance} cm."
    ]
    unsynchronised = sum(display.vsync is False for display in displays)
    if unsynchronised:
        sentences.append(
            f"In {count(unsynchronised, 'session')} there was no vertical sync, so the refresh "
            "rate is unknown, and exposures and response times may be off by a frame or more."
        )
    gammas = [display.gamma for display in displays if display.gamma is not None]
    if gammas:
        sessions = count(len(gammas), "session")
        sentences.append(f"A gamma of {span(gammas, 2)} was corrected in {sessions}.")
    return sentences
