"""The methods' paragraph on the stimuli: what the images were, and how large the faces looked."""

from contextlib import suppress
from dataclasses import dataclass
from math import atan, ceil, degrees

import numpy as np

from facespace.analysis.report.notation import span
from facespace.analysis.trials.data import Data
from facespace.errors import FacespaceError
from facespace.files.images import open_image
from facespace.study.folder import Study
from facespace.study.sessions import Display, SessionInfo
from facespace.wording import count

MEASURED_IMAGES = 30  # spread over the set; enough for a mean that is given as "about"
MEASURED_PX = 400  # a larger image is reduced first
NOISE_LEVELS = 8  # a pixel this close to the margin's colour, as after JPEG compression, is margin
PAIR_WIDTH = 2.1  # two images and the gap between them, in image widths


@dataclass(frozen=True)
class _Visible:
    """The mean width and height of the faces without their margins, in image widths."""

    width: float
    height: float


def study_as_run(data: Data) -> Study | None:
    """The study, if its folder still lists the stimuli that the analysed sessions showed."""
    with suppress(FacespaceError):  # a study may be shared without its stimuli
        study = data.study
        if study and {info.fingerprint for info in data.sessions.values()} == {study.fingerprint}:
            return study
    return None


def image_count_sentence(study: Study) -> str:
    """How many images a lab's own study shows."""
    tests: set[str] = set()
    adaptors: set[str] = set()
    for condition in study.design.conditions:
        for column, file in condition.images.items():
            (adaptors if column == "adaptor" else tests).add(file)
    and_adaptors = f" and {count(len(adaptors), 'adaptor')}" if adaptors else ""
    return f"The stimuli were {count(len(tests), 'image')}{and_adaptors}."


def size_sentences(study: Study, infos: list[SessionInfo]) -> list[str]:
    """The background, and the faces' size: as shown or, for simulated subjects, as planned."""
    shade = {0: "black", 255: "white"}.get(study.background)
    background = shade or f"grey (level {study.background} of 255)"
    visible = _visible_size(study)
    displays = [info.display for info in infos if info.display]
    if not displays:
        return [_size_as_planned(study, visible), f"The planned background was {background}."]
    sentences = [f"The background was {background}.", _size_as_shown(displays, visible)]
    task, settings = study.design.task, study.settings.experiment
    is_pair = task == "match" or (task in ("choice", "same-different") and not settings.in_turn)
    is_turned = settings.rotation_deg % 180 or any(
        c.rotation_deg % 180 for c in study.design.conditions
    )
    if visible and is_pair and not is_turned:
        sentences.append(_span_of_a_pair(displays, visible))
    return sentences


def _visible_size(study: Study) -> _Visible | None:
    """None unless the images are there, and each has a plain or transparent margin."""
    try:
        firsts = sorted({next(iter(each.images.values())) for each in study.design.conditions})
        sample = firsts[:: ceil(len(firsts) / MEASURED_IMAGES)]
        sizes = [_size_without_margin(study.stimulus_set.content(file)) for file in sample]
    except FacespaceError:
        return None
    if None in sizes:
        return None
    return _Visible(*np.mean(np.array(sizes), axis=0))


def _size_without_margin(content: bytes) -> tuple[float, float] | None:
    image = open_image(content).convert("RGBA")
    pixels = np.asarray(image.reduce(ceil(max(image.size) / MEASURED_PX))).astype(np.int16)
    corner = pixels[0, 0]
    is_transparent = corner[3] == 0
    difference = pixels[..., 3] if is_transparent else np.abs(pixels - corner).max(axis=2)
    is_face = difference > NOISE_LEVELS
    columns, rows = np.flatnonzero(is_face.any(axis=0)), np.flatnonzero(is_face.any(axis=1))
    if is_face[:, [0, -1]].any() or not len(columns):  # a scene, or shoulders, reach the sides
        return None
    image_width = pixels.shape[1]
    return (np.ptp(columns) + 1) / image_width, (np.ptp(rows) + 1) / image_width


def _degrees(display: Display, pixels: float) -> float:
    size_cm = pixels * display.screen_width_cm / display.resolution_px[0]
    return 2 * degrees(atan(size_cm / 2 / display.distance_cm))


def _size_as_shown(displays: list[Display], visible: _Visible | None) -> str:
    def angle(image_widths: float) -> str:
        return span(_degrees(display, display.image_px * image_widths) for display in displays)

    pixels = span(display.image_px for display in displays)
    image = f"Each image was {angle(1)}° wide ({pixels} screen pixels)"
    if visible is None:
        return f"{image}, including any margin around the face."
    return (
        f"{image}. Without its margin, a face was on average about {angle(visible.width)}° wide "
        f"and {angle(visible.height)}° high."
    )


def _span_of_a_pair(displays: list[Display], visible: _Visible) -> str:
    angles = []
    for display in displays:
        extent_px = display.extent_px or display.image_px * PAIR_WIDTH
        outer_margins_px = (1 - visible.width) * display.image_px
        angles.append(_degrees(display, extent_px - outer_margins_px))
    return f"Two faces side by side spanned about {span(angles)}°."


def _size_as_planned(study: Study, visible: _Visible | None) -> str:
    settings = study.settings.experiment
    image_deg = settings.image_deg or settings.extent_deg / PAIR_WIDTH
    image = f"The planned width of an image was {image_deg:.1f}°"
    if visible is None:
        return f"{image}, including any margin around the face."
    return (
        f"{image}, which makes a face without its margin about "
        f"{image_deg * visible.width:.1f}° wide and {image_deg * visible.height:.1f}° high."
    )
