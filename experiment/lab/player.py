"""The one player of Trials: it shows the screens of any task on time, and takes the response."""

from collections.abc import Callable
from math import inf
from typing import Any

from facespace.experiment.design.trial import Answer, Screen, Trial
from facespace.experiment.lab.booth import Booth
from facespace.experiment.lab.keyboard import Press
from facespace.experiment.lab.pictures import Pictures
from facespace.experiment.lab.prompts import Prompts
from facespace.experiment.lab.triggers import Triggers
from facespace.experiment.lab.window import Scene
from facespace.study.settings.experiment import ExperimentSettings

CROSS_DEG = 0.5
LEAD_S = 0.05  # before a timed flip, to leave time for drawing
BLANK = Screen("blank")


class Player:
    """`started` is the `time.perf_counter` of the session's start, from which onsets count."""

    def __init__(
        self,
        booth: Booth,
        settings: ExperimentSettings,
        pictures: Pictures,
        prompts: Prompts,
        triggers: Triggers,
        started: float,
    ) -> None:
        self._window, self._keyboard, self._layout = booth.window, booth.keyboard, booth.layout
        self._pictures, self._prompts, self._triggers = pictures, prompts, triggers
        self._timeout_s = inf if settings.timeout_s is None else settings.timeout_s
        self._started = started
        self._on_graphics_card: dict[tuple[str, str], Any] = {}  # by screen and place
        self._cross = self._window.cross(round(booth.geometry.to_px(CROSS_DEG)))
        self.dark_patch: Scene = []
        self._light_patch: Scene = []
        if settings.photodiode:
            self.dark_patch = self._window.photodiode_patch(is_lit=False)
            self._light_patch = self._window.photodiode_patch(is_lit=True)
        if prompts.boxes:
            self._keyboard.boxes = prompts.boxes
            self._window.show_mouse()

    def play(self, trial: Trial, before_faces: Callable[[], None]) -> Answer:
        """Show a trial. `before_faces` is called just before any face but an adaptor appears."""
        scenes = self._prepare(trial)
        frames = self._window.frames
        revealing = "first" if "first" in scenes else trial.stimulus.name

        onsets: dict[str, float] = {}
        due: float | None = None
        dropped_before = 0
        for screen in (*trial.before, trial.stimulus):
            if due is not None:
                self._keyboard.pause(due - LEAD_S)
            if screen.name == revealing:
                before_faces()
            onsets[screen.name] = self._window.show(scenes[screen.name], at=due)
            if due is None:
                dropped_before = frames.dropped  # the time between trials does not count
            due = self._end_of(screen, onsets[screen.name])
        self._triggers.send(trial.step.condition.trigger)

        onset = onsets[trial.stimulus.name]
        press = self._await_response(trial, scenes, onsets)
        self._triggers.reset()
        ended = onset + self._timeout_s if press is None else press.time
        times_s = _durations(onsets, ended)
        dropped = frames.dropped - dropped_before
        if press is None:
            return Answer(None, None, None, onset - self._started, times_s, dropped)
        response = next(option.response for option in trial.options if option.key == press.key)
        key = "mouse" if press.by_mouse else press.key
        return Answer(response, key, press.time - onset, onset - self._started, times_s, dropped)

    def _end_of(self, screen: Screen, onset: float) -> float:
        duration_s = screen.duration_s(self._window.frames.frame_s)
        return inf if duration_s is None else onset + duration_s

    def _await_response(
        self, trial: Trial, scenes: dict[str, Scene], onsets: dict[str, float]
    ) -> Press | None:
        """Show the screens after the stimulus, and add their `onsets`, until a response."""
        keys = [option.key for option in trial.options]
        onset = onsets[trial.stimulus.name]
        deadline = onset + self._timeout_s
        due = self._end_of(trial.stimulus, onset)
        for screen in (*trial.after, BLANK):
            if due >= deadline:
                break
            press = self._keyboard.wait(keys, onset, due - LEAD_S)
            if press is not None:
                return press
            onsets[screen.name] = self._window.show(scenes[screen.name], at=due)
            due = self._end_of(screen, onsets[screen.name])
        return self._keyboard.wait(keys, onset, deadline)

    def _prepare(self, trial: Trial) -> dict[str, Scene]:
        """Every screen's scene, by its name. Each is drawn once out of sight, as that is slow."""
        pictures = [picture for screen in trial.screens for picture in screen.pictures]
        if not all(map(self._pictures.is_ready, pictures)):
            self._window.show(self.dark_patch)  # or the last faces would stay up while these load
        scenes = {}
        for screen in (*trial.screens, BLANK):
            scene = self._placed(screen)
            if screen.name == "fixation" and screen.seconds:
                scene += self._cross
            if screen not in trial.before:
                scene += self._prompts.scene
            scene += self._light_patch if screen is trial.stimulus else self.dark_patch
            if screen.pictures:
                self._window.draw(scene)
            scenes[screen.name] = scene
        return scenes

    def _placed(self, screen: Screen) -> Scene:
        scene = []
        for picture in screen.pictures:
            image = self._pictures.get(picture)
            corner = self._layout.corner(picture.place, image.size)
            spot = (screen.name, picture.place)
            earlier = self._on_graphics_card.get(spot)
            self._on_graphics_card[spot] = self._window.picture(image, corner, reuse=earlier)
            scene.append(self._on_graphics_card[spot])
        return scene


def _durations(onsets: dict[str, float], ended: float) -> dict[str, float]:
    """Each screen lasts until the next one's onset, and the last until the response."""
    ends = [*list(onsets.values())[1:], ended]
    durations = {
        name: max(0.0, end - onset) for (name, onset), end in zip(onsets.items(), ends, strict=True)
    }
    durations.pop(BLANK.name, None)
    return durations
