"""A trial and the study's texts as a subject will see them, drawn with no window."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from facespace.errors import check_range
from facespace.experiment.design.counterbalancing import Plan
from facespace.experiment.design.schedule import Schedule
from facespace.experiment.design.trial import Screen, Trial
from facespace.experiment.lab.geometry import Geometry
from facespace.experiment.lab.layout import Layout, lay_out, room_needed
from facespace.experiment.lab.pictures import Pictures
from facespace.experiment.lab.player import BLANK, CROSS_DEG
from facespace.experiment.lab.prompts import make_page, make_prompts
from facespace.experiment.lab.sketch import Sketch
from facespace.experiment.lab.texts import Texts
from facespace.experiment.lab.window import Scene
from facespace.experiment.setup.configuration import with_settings
from facespace.experiment.tasks import follows_a_pause, make_trial
from facespace.files.text import PathLike
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

USUAL_SCREEN = Geometry(53, 57, (1920, 1080))  # a 24-inch monitor, at arm's length
CLOSE_UP_MARGIN = 1.12
CAPTIONS = ("question_text", "low_text", "high_text")  # texts that stand beside the faces


@dataclass(frozen=True)
class Drawing:
    """One screen as SVG: `whole`, and in `close_up`. With no `seconds`, it waits for a key."""

    name: str
    seconds: float | None
    whole: str
    close_up: str


@dataclass(frozen=True)
class Preview:
    """One `trial` of a subject's `trials`, with its `screens`, and the study's `pages` of text."""

    trial: Trial
    trials: int
    screens: list[Drawing]
    pages: dict[str, Drawing]
    geometry: Geometry
    is_measured: bool  # whether `geometry` is that of a session, and not just a usual one


def preview(
    study: PathLike, *, slot: int = 1, trial: int = 1, settings: Mapping[str, Any] | None = None
) -> Preview:
    """Draw one trial of a subject's schedule, and every page of text. It needs no screen.

    The screen is that of the study's latest pilot or session. Before there is one, it is
    1920 x 1080 pixels, 53 cm wide and 57 cm away. Letters may differ a little from PsychoPy's.

    Parameters
    ----------
    study
        The study's folder.
    slot
        The slot whose schedule to follow.
    trial
        The trial's place in the session, from 1, without practice. Past the last, they start again.
        Staircases are taken there by a subject who is always right, or else presses the first key.
    settings
        `[experiment]` settings to try out, as in ``{"image_deg": 8}``. They are not saved.

    Returns
    -------
    Preview
        Each of its `screens` and `pages` has a `name`, and SVG texts as `whole` and `close_up`.

    Examples
    --------
    >>> [screen.name for screen in facespace.preview("study").screens]
    ['fixation', 'exposure']
    """
    check_range("trial", trial, 1, float("inf"))
    opened = with_settings(Study.open(study), settings or {})
    experiment = opened.settings.experiment
    plan = Plan(opened.design, opened.settings.seed)
    done = (trial - 1) % plan.trials
    chosen = _trial_after(done, opened, Schedule(plan, plan.slot(slot), experiment.practice_trials))

    measured = _latest_geometry(opened)
    geometry = measured or USUAL_SCREEN
    layout = lay_out(geometry, experiment, room_needed(opened), geometry.screen_px)
    artist = _Artist(opened, geometry, layout)
    return Preview(
        trial=chosen,
        trials=plan.trials,
        screens=artist.screens(chosen),
        pages=artist.pages(done, plan.trials),
        geometry=geometry,
        is_measured=measured is not None,
    )


def _trial_after(done: int, study: Study, schedule: Schedule) -> Trial:
    design, settings = study.design, study.settings.experiment
    for _ in range(schedule.practice_trials + done):
        step = schedule.next_step()
        schedule.record(step, step.condition.answer or design.responses[0])
    step = schedule.next_step()
    return make_trial(step, design, settings, after_pause=follows_a_pause(step, settings))


def _latest_geometry(study: Study) -> Geometry | None:
    sessions = [*read_sessions(study, "pilot"), *read_sessions(study)]
    for session in sorted(sessions, key=lambda session: session.info.started, reverse=True):
        display = session.info.display
        if display is not None:
            return Geometry(display.screen_width_cm, display.distance_cm, display.resolution_px)
    return None


class _Artist:
    """Puts together the scenes that the player and the procedure show."""

    def __init__(self, study: Study, geometry: Geometry, layout: Layout) -> None:
        self._settings = study.settings.experiment
        self._geometry, self._layout = geometry, layout
        self._sketch = Sketch(geometry.screen_px, study.background, self._settings.font)
        self._pictures, self._texts = Pictures(study, layout), Texts(study)

    def screens(self, trial: Trial) -> list[Drawing]:
        prompts = make_prompts(self._sketch, self._layout, self._texts, trial).scene
        screens = list(trial.screens)
        if trial.stimulus.duration_s() is not None:
            screens.append(BLANK)
        scenes = [self._scene(screen, trial, prompts) for screen in screens]
        share = self._close_up_share([shape for scene in scenes for shape in scene])
        return [
            self._drawing(screen.name, screen.duration_s(), scene, share, screen is trial.stimulus)
            for screen, scene in zip(screens, scenes, strict=True)
        ]

    def pages(self, done: int, total: int) -> dict[str, Drawing]:
        pages = {}
        for name, _ in self._settings:
            if name == "instructions" or (name.endswith("_text") and name not in CAPTIONS):
                done_by_then = 0 if name == "instructions" else done
                scene = make_page(self._sketch, self._texts, name, done_by_then, total)
                pages[name] = self._drawing(name, None, scene, self._close_up_share(scene))
        return pages

    def _scene(self, screen: Screen, trial: Trial, prompts: Scene) -> Scene:
        scene = []
        for picture in screen.pictures:
            image = self._pictures.get(picture)
            corner = self._layout.corner(picture.place, image.size)
            scene.append(self._sketch.picture(image, corner))
        if screen.name == "fixation" and screen.seconds:
            scene += self._sketch.cross(round(self._geometry.to_px(CROSS_DEG)))
        if screen not in trial.before:
            scene += prompts
        return scene

    def _close_up_share(self, scene: Scene) -> float:
        """At least a third of the screen, so that one word does not fill the picture."""
        return min(1.0, max(1 / 3, CLOSE_UP_MARGIN * self._sketch.share_taken(scene)))

    def _drawing(
        self, name: str, seconds: float | None, scene: Scene, share: float, is_lit: bool = False
    ) -> Drawing:
        if self._settings.photodiode:
            scene = scene + self._sketch.photodiode_patch(is_lit=is_lit)
        return Drawing(name, seconds, self._sketch.svg(scene), self._sketch.svg(scene, share))
