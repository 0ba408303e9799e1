"""What all tasks share: the screens around the faces, and the ways to respond."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from facespace.experiment.design.trial import Option, Picture, Place, Screen, Side, Step, Trial
from facespace.study.design import Design
from facespace.study.settings.experiment import ExperimentSettings

NUMBER_KEYS = "1234567890"
LAST_LINES = "\n\nBetween trials, look at the cross.\n\nPress the space bar to go on."
BE_QUICK = "Respond as accurately and as quickly as possible."
FIRST_IMPRESSION = "There is no right answer. Go by your first impression."


@dataclass(frozen=True)
class Showing:
    """A task's own part of a trial: the images that come `first`, if any, and those to answer."""

    pictures: Mapping[Place, str]  # the image column that goes at each place
    options: tuple[Option, ...]
    first: str | None = None  # the image column that is shown alone, beforehand
    clickable: bool = False
    logged: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    """One of the tasks. `defaults` are the settings that `facespace new` gives it."""

    summary: str  # completes "The subject ..."
    showing: Callable[[Step, Design, ExperimentSettings], Showing]
    instructions: Callable[[Design, ExperimentSettings], str]
    defaults: Mapping[str, str] = field(default_factory=dict)


def two_keys(
    settings: ExperimentSettings, responses: Mapping[Side, str], *, labelled: bool = False
) -> tuple[Option, ...]:
    """The left and the right key, with the response that each gives."""
    left, right = responses["left"], responses["right"]
    return (
        Option(left, settings.left_key, left if labelled else ""),
        Option(right, settings.right_key, right if labelled else ""),
    )


def number_keys(responses: Sequence[str]) -> tuple[Option, ...]:
    """A single digit is its own key. Other responses are numbered from the left, up to ten."""
    are_digits = set(responses) <= set(NUMBER_KEYS)
    keys = responses if are_digits else NUMBER_KEYS[: len(responses)]
    return tuple(Option(name, key, name) for name, key in zip(responses, keys, strict=True))


def trial_around(
    showing: Showing, step: Step, settings: ExperimentSettings, *, after_pause: bool
) -> Trial:
    """Put the cross, an adaptor, gaps and masks around a task's own screens."""
    images = step.condition.images
    rotation_deg = (step.condition.rotation_deg + settings.rotation_deg) % 360

    before = [Screen("fixation", seconds=settings.fixation_s)]
    if "adaptor" in images:
        adaptor = Picture(images["adaptor"], "centre", scale=settings.adaptor_scale)
        seconds = settings.adaptor_first_s if after_pause else settings.adaptor_top_up_s
        before += [
            Screen("adaptor", (adaptor,), seconds),
            Screen("adaptor_gap", (), settings.gap_s),
        ]
    if showing.first is not None:
        first = Picture(images[showing.first], "centre", rotation_deg)
        before += [
            Screen("first", (first,), settings.first_s),
            Screen("first_mask", (replace(first, file=None),), settings.mask_s),
            Screen("gap", (), settings.gap_s),
        ]

    pictures = tuple(
        Picture(images[column], place, rotation_deg) for place, column in showing.pictures.items()
    )
    stimulus = Screen("exposure", pictures, settings.exposure_s, settings.exposure_frames)
    after: tuple[Screen, ...] = ()
    if settings.mask_s and stimulus.duration_s() is not None:
        masks = tuple(replace(picture, file=None) for picture in pictures)
        after = (Screen("mask", masks, settings.mask_s),)

    lasting = [screen for screen in before if screen.seconds or screen.name == "fixation"]
    return Trial(
        step, tuple(lasting), stimulus, after, showing.options, showing.clickable, showing.logged
    )
