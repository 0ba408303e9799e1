"""What the subject sees and does, screen by screen (Troje & Vetter 1996, section 3.4)."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from math import inf
from typing import Any

from PIL import Image

from facespace.experiment.design.plan import Side, Trial
from facespace.experiment.lab.booth import Booth
from facespace.experiment.lab.texts import Wording
from facespace.experiment.lab.window import Scene
from facespace.experiment.sessions.images import Images
from facespace.experiment.sessions.log import SessionLog
from facespace.experiment.sessions.rows import Response, trial_cells
from facespace.study.paper import Stimulus
from facespace.study.settings.experiment import ExperimentSettings

CROSS_DEG = 0.5
LEAD_S = 0.05  # before a timed flip, to leave time for drawing


class Task:
    """Runs the trials of `schedule` that are not yet in the log."""

    def __init__(
        self,
        booth: Booth,
        log: SessionLog,
        schedule: list[Trial],
        images: Images,
        wording: Wording,
        settings: ExperimentSettings,
    ) -> None:
        self._booth, self._window, self._keyboard = booth, booth.window, booth.keyboard
        self._log, self._schedule, self._images = log, schedule, images
        self._wording, self._settings = wording, settings
        self._sides: dict[str, Side] = {settings.left_key: "left", settings.right_key: "right"}
        self._cross = self._window.cross(round(booth.geometry.to_px(CROSS_DEG)))
        self._pictures: dict[str, Any] = {}
        self._loaded: dict[Stimulus, Image.Image] = {}
        self._practice = sum(trial.block == 0 for trial in schedule)
        started = datetime.fromisoformat(log.info.started).timestamp()
        self._origin = time.perf_counter() - (time.time() - started)

    def run(self) -> None:
        """Raises `Stopped` if somebody ends the session early."""
        trials = self._schedule[self._log.done :]
        self._introduce(trials)
        every = self._settings.break_every
        for trial in trials:
            if trial is trials[0] or (trial.block, trial.number) == (1, 1):
                self._read("start_text" if trial.block else "practice_text")
            elif trial.block and (trial.number - 1) % (every or inf) == 0:
                self._take_break()
            self._present(trial)

    def thank(self, longest_s: float) -> None:
        shown = self._window.show(self._page("end_text"))
        self._keyboard.wait(["space"], shown, shown + longest_s)

    def _text(self, name: str) -> str:
        done = max(0, self._log.done - self._practice)
        return self._wording.text(name, done, len(self._schedule) - self._practice)

    def _page(self, name: str) -> Scene:
        if name in self._wording.pictures:
            return self._window.page(self._wording.pictures[name])
        return self._window.text(self._text(name))

    def _read(self, name: str) -> None:
        self._keyboard.expect("space", self._window.show(self._page(name)))

    def _preload(self, trials: list[Trial]) -> None:
        """Resize here, as a graphics card that shrinks an image aliases."""
        size = (self._booth.layout.image_px,) * 2
        for stimulus in self._images.needed_for(trials):
            image = self._images.load(stimulus)
            self._loaded[stimulus] = image.resize(size, Image.Resampling.LANCZOS)

    def _introduce(self, trials: list[Trial]) -> None:
        footer = self._window.text(self._booth.summary, y=-0.93, scale=0.5)
        shown = self._window.show(self._page("instructions") + footer)
        with ThreadPoolExecutor(1) as pool:  # while the subject reads
            loading = pool.submit(self._preload, trials)
            press = self._keyboard.expect("space", shown)
            for key, side in self._sides.items():
                self._window.show(self._page(f"{side}_text"))
                press = self._keyboard.expect(key, press.time)
            loading.result()

    def _take_break(self) -> None:
        page = self._page("break_text")
        if self._settings.min_break_s:
            self._keyboard.pause(self._window.show(page) + self._settings.min_break_s)
        if "continue_text" in self._wording.pictures:
            page = self._page("continue_text")
        else:
            page = page + self._window.text(self._text("continue_text"), y=-0.6)
        self._keyboard.expect("space", self._window.show(page))

    def _faces(self, trial: Trial) -> Scene:
        for place, corner in self._booth.layout.corners.items():
            is_original = place in ("target", trial.correct_side)
            stimulus = (self._images.original if is_original else self._images.reconstruction)(
                trial
            )
            image, earlier = self._loaded[stimulus], self._pictures.get(place)
            self._pictures[place] = self._window.picture(image, corner, reuse=earlier)
        return list(self._pictures.values())

    def _present(self, trial: Trial) -> None:
        settings, window, keyboard = self._settings, self._window, self._keyboard
        faces = self._faces(trial)
        window.draw(faces)
        repeated = self._log.shown > self._log.done

        fixated = window.show(self._cross if settings.fixation_s else [])
        keyboard.pause(fixated + settings.fixation_s - LEAD_S)
        self._log.showing()
        onset = window.show(faces, at=fixated + settings.fixation_s)

        deadline = onset + (settings.timeout_s or inf)
        vanish = onset + (settings.exposure_s or inf)
        press = None
        if vanish < deadline:
            press = keyboard.wait(self._sides, onset, vanish - LEAD_S)
            if press is None:
                window.show([], at=vanish)
        press = press or keyboard.wait(self._sides, onset, deadline)

        side, rt_s = (self._sides[press.key], press.time - onset) if press else (None, None)
        response = Response(side, rt_s, onset - self._origin, onset - fixated)
        file = self._images.reconstruction(trial).file
        self._log.append(trial_cells(self._log.info, trial, file, response, repeated=repeated))

        if settings.feedback or trial.block == 0:
            verdict = "correct" if side == trial.correct_side else "wrong" if side else "slow"
            keyboard.pause(window.show(self._page(f"{verdict}_text")) + settings.feedback_s)
