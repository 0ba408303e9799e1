import os
import signal
import time

import pytest

from facespace import FacespaceError
from facespace.experiment.sessions import detached

from ..outsider import PATIENCE_S
from ..scripted import sit


def ended(study):
    deadline = time.monotonic() + PATIENCE_S
    while detached.is_open(study):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return detached.latest_launch(study)


def test_a_refusal_comes_back_in_words_until_it_is_dismissed(study):
    sit(study, "007", 1)
    detached.launch(study, "run", {"subject": "007"})
    outcome = ended(study)
    assert outcome.state == "refused" and "`subject` ID '007' is already used" in outcome.message
    detached.dismiss(study)
    assert detached.latest_launch(study) is None


@pytest.mark.display
@pytest.mark.not_on_windows("it uses Unix sessions and signals")
def test_a_second_window_is_refused_and_a_killed_one_is_explained(study, screen, monkeypatch):
    for name, value in screen().env.items():
        monkeypatch.setenv(name, value)
    detached.launch(study, "run", {"subject": "a", "screen_width_cm": 40, "distance_cm": 60})
    process_id = detached.latest_launch(study).process_id
    try:
        assert os.getsid(process_id) != os.getsid(0)
        with pytest.raises(FacespaceError, match="already open"):
            detached.launch(study, "check", {})
    finally:
        os.kill(process_id, signal.SIGKILL)
    outcome = ended(study)
    assert outcome.state == "failed" and "resume the subject" in outcome.message
