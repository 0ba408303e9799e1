"""The bar at the foot of every screen that shows the study's job, whichever tab started it."""

from pathlib import Path

from nicegui import ui

from facespace.app import jobs
from facespace.app.phrases import plain

BUSY_UPDATE_S, IDLE_UPDATE_S = 0.25, 1


class JobBar(ui.element):
    def __init__(self, study: Path | None) -> None:
        super().__init__()
        self.study = study
        self.classes("job").props("role=status")
        with self:
            with ui.column().classes("col gap-small"):
                self._words = ui.label().classes("job-text")
                self._bar = ui.linear_progress(show_value=False, size="6px")
                self._bar.props("rounded instant-feedback aria-label=Progress")
            self._button = ui.button(on_click=self._press).props("outline")
        self._timer = ui.timer(IDLE_UPDATE_S, self.show_latest)
        self.show_latest()

    def _job(self) -> jobs.Job | None:
        return None if self.study is None else jobs.latest(self.study)

    def show_latest(self) -> None:
        job = self._job()
        if job is None or job.was_seen:
            self.visible = False
            self._timer.interval = IDLE_UPDATE_S
            return
        self.visible = True
        self._timer.interval = BUSY_UPDATE_S if job.is_running else IDLE_UPDATE_S
        self._words.text = _in_words(job)
        self._button.text = "Cancel" if job.is_running else "Close"
        self._bar.visible = job.is_running
        if job.progress.total:
            self._bar.props(remove="indeterminate")
            self._bar.value = job.progress.done / job.progress.total
        else:
            self._bar.props("indeterminate")

    def _press(self) -> None:
        job = self._job()
        if job is None:
            return
        if job.is_running:
            job.cancel()
        else:
            job.was_seen = True
        self.show_latest()


def _in_words(job: jobs.Job) -> str:
    if job.is_running and job.is_cancelling:
        return f"{job.title}: cancelling…"
    if job.is_running:
        return f"{job.title}… {job.progress}"
    if job.was_cancelled:
        return f"{job.title}: cancelled."
    if job.error is not None:
        return f"{job.title} failed. {plain(job.error)}"
    return f"{job.title}: finished."
