"""Lets the outside subject sit a session that the app started. The benchmark uses this too."""

import time
from contextlib import contextmanager

from facespace.experiment.sessions import detached

from ..experiment.outsider import PATIENCE_S


class _Window:
    """Stands where the subject expects a process of its own starting."""

    def __init__(self, study):
        self._study = study

    def poll(self):
        return None if detached.is_open(self._study) else 0

    def communicate(self):
        return str(detached.latest_launch(self._study)), ""


def wait_until(is_so):
    deadline = time.monotonic() + PATIENCE_S
    while not is_so():
        assert time.monotonic() < deadline, "It never came about."
        time.sleep(0.05)


@contextmanager
def seated(subject, study):
    """Wait for the study's window. However the block ends, that window is closed."""
    subject.process = _Window(study)
    try:
        wait_until(lambda: detached.is_open(study))
        yield
    finally:
        detached.stop(study)
        wait_until(lambda: not detached.is_open(study))


def booth_of(subject):
    """The environment that gives the app this subject's screen, and a memory of its own."""
    return {name: subject.env[name] for name in ("DISPLAY", "XDG_CONFIG_HOME")}
