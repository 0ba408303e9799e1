import math

import pytest

from facespace import FacespaceError
from facespace.experiment.lab import calibration
from facespace.experiment.lab.calibration import Calibration


@pytest.mark.parametrize("value", [530, 0.57, -50, math.nan, math.inf])
@pytest.mark.parametrize("name", ["screen_width_cm", "distance_cm"])
def test_millimetres_and_metres_are_refused(name, value):
    with pytest.raises(FacespaceError, match="in centimetres"):
        Calibration(**{name: value}).checked()


def test_a_calibration_is_remembered_for_one_screen_and_resolution(tmp_path, monkeypatch):
    monkeypatch.setattr(calibration, "user_config_path", lambda *_, **__: tmp_path)
    measured = Calibration(screen_width_cm=53, distance_cm=57)
    calibration.remember(1, (1920, 1080), measured)
    assert calibration.recall(1, (1920, 1080)) == measured
    assert calibration.recall(2, (1920, 1080)) == calibration.recall(1, (800, 600)) == Calibration()
    next(tmp_path.iterdir()).write_text("{")
    with pytest.raises(FacespaceError, match="--calibrate"):
        calibration.recall(1, (1920, 1080))
