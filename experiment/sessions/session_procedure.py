"""A session as the subject goes through it: instructions, trials, breaks, feedback and thanks."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import datetime
from threading import Event

from facespace.experiment.design.schedule import Schedule
from facespace.experiment.design.trial import Answer, Picture, Step, Trial
from facespace.experiment.lab.booth import Booth
from facespace.experiment.lab.pictures import Pictures
from facespace.experiment.lab.player import Player
from facespace.experiment.lab.prompts import make_page, make_prompts
from facespace.experiment.lab.texts import Texts
from facespace.experiment.lab.triggers import Triggers
from facespace.experiment.lab.window import Scene
from facespace.experiment.sessions.log import SessionLog
from facespace.experiment.sessions.log_rows import trial_row
from facespace.experiment.tasks import follows_a_pause, fullest_trial, make_trial
from facespace.study.folder import Study

END_SCREEN_S = 5.0
PRELOAD_GRACE_S = 3.0  # that a quick reader may wait. The other images load between trials


class Procedure:
    """Runs the trials of `schedule` that are not yet in the log."""

    def __init__(
        self,
        study: Study,
        booth: Booth,
        texts: Texts,
        triggers: Triggers,
        schedule: Schedule,
        log: SessionLog,
    ) -> None:
        self._design, self._settings = study.design, study.settings.experiment
        self._booth, self._window, self._keyboard = booth, booth.window, booth.keyboard
        self._texts, self._schedule, self._log = texts, schedule, log
        self._pictures = Pictures(study, booth.layout)
        self._sample = fullest_trial(self._design, self._settings)
        since_start_s = time.time() - datetime.fromisoformat(log.info.started).timestamp()
        self._player = Player(
            booth,
            self._settings,
            self._pictures,
            make_prompts(booth.window, booth.layout, texts, self._sample),
            triggers,
            started=time.perf_counter() - since_start_s,
        )

    def run(self) -> None:
        """Raises `Stopped` if somebody ends the session early."""
        self._introduce()
        is_first = True
        while not self._schedule.is_finished:
            step = self._schedule.next_step()
            after_pause = is_first or follows_a_pause(step, self._settings)
            if is_first or (step.block, step.number) == (1, 1):
                self._read("start_text" if step.block else "practice_text")
            elif after_pause:
                self._take_break()
            is_first = False

            trial = make_trial(step, self._design, self._settings, after_pause=after_pause)
            repeated = self._log.next_was_shown
            answer = self._player.play(trial, before_faces=self._log.showing)
            self._log.append(trial_row(self._log.info, trial, answer, repeated=repeated))
            self._schedule.record(step, answer.response)
            self._give_feedback(trial, answer)

    def thank(self) -> None:
        shown = self._show(self._page("end_text"))
        self._keyboard.wait(["space"], shown, shown + END_SCREEN_S)

    def _page(self, name: str) -> Scene:
        practice = self._schedule.practice_trials
        done, total = max(0, self._schedule.done - practice), len(self._schedule) - practice
        return make_page(self._window, self._texts, name, done, total)

    def _show(self, scene: Scene) -> float:
        return self._window.show(scene + self._player.dark_patch)

    def _read(self, name: str) -> None:
        self._keyboard.expect("space", self._show(self._page(name)))

    def _introduce(self) -> None:
        """The instructions and the check of the two keys. Images load while the subject reads."""
        footer = self._window.text(self._booth.summary, y=-0.93, scale=0.5)
        shown = self._show(self._page("instructions") + footer)
        stop_loading = Event()
        with ThreadPoolExecutor(1) as pool:
            loading = pool.submit(self._pictures.preload, self._pictures_to_come(), stop_loading)
            try:
                press = self._keyboard.expect("space", shown)
                if not self._sample.clickable:
                    for side, option in zip(("left", "right"), self._sample.options, strict=True):
                        self._show(self._page(f"{side}_text"))
                        press = self._keyboard.expect(option.key, press.time)
                wait([loading], PRELOAD_GRACE_S)
            finally:
                stop_loading.set()  # during trials, a second thread would delay the flips
            loading.result()

    def _pictures_to_come(self) -> Iterator[Picture]:
        for condition in self._schedule.conditions_to_come():
            trial = make_trial(Step(1, 1, condition, "left"), self._design, self._settings)
            for screen in trial.screens:
                yield from screen.pictures

    def _take_break(self) -> None:
        if self._settings.min_break_s:
            shown = self._show(self._page("break_text"))
            self._keyboard.pause(shown + self._settings.min_break_s)
        self._read("continue_text")

    def _give_feedback(self, trial: Trial, answer: Answer) -> None:
        is_practice = trial.step.block == 0
        if not (is_practice or self._settings.feedback):
            return
        if answer.response is None:
            verdict = "slow_text"
        elif trial.answer is None:
            return
        else:
            verdict = "correct_text" if answer.response == trial.answer else "wrong_text"
        self._keyboard.pause(self._show(self._page(verdict)) + self._settings.feedback_s)
