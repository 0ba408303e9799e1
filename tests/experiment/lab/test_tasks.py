"""A lab's own tasks in a real window, seen and answered by another process."""

import math
import os
import time

import numpy as np
import pytest
from PIL import Image

import facespace
from facespace import FacespaceError
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

from ..colours import (
    MARK,
    begin,
    choose,
    colour_study,
    images_on,
    next_images,
    rows_for,
    write_table,
)
from ..outsider import FASTEST_ANSWER_S, KILLED
from ..scripted import schedule_of, steps_of

pytestmark = pytest.mark.display

RUN = ("--subject", "s", "--screen-width-cm", 30, "--distance-cm", 57)
QUICK = {"fixation_s": 0.1}


def logged(study):
    (session,) = read_sessions(Study(study))
    return session.trials


@pytest.mark.parametrize("task", ["match", "choice", "same-different", "identify", "rate"])
def test_every_response_is_logged_with_what_was_on_the_screen(task, tmp_path, screen):
    study = colour_study(tmp_path, task, rows_for(task, 4), settings=QUICK)
    subject = screen()
    subject.start("run", study, *RUN)
    begin(subject, task)
    expected = []
    for _ in range(4):
        numbers, boxes = zip(*next_images(subject), strict=True)
        key, response = choose(task, numbers)
        expected.append((f"f{numbers[0] // 2}", key, response))
        subject.answer(key)
    subject.read()
    subject.output()

    rows = logged(study)
    assert [(row["face"], row["key"], row["response"]) for row in rows] == expected
    assert {row["correct"] for row in rows} == ({""} if task in ("choice", "rate") else {"1"})
    six_degrees = 2 * 57 * math.tan(math.radians(3)) * subject.size[0] / 30
    for _, _, width, height in boxes:
        assert abs(width - six_degrees) <= 1 and abs(height - width * 4 / 3) <= 1


def test_a_rating_takes_the_mouse_and_the_number_pad(tmp_path, screen):
    study = colour_study(tmp_path, "rate", rows_for("rate", 2), responses=[-2, 2], settings=QUICK)
    subject = screen()
    subject.start("run", study, *RUN)
    begin(subject, "rate")
    ((_, (_, top, _, height)),) = next_images(subject)
    below = (subject.last[top + height :] != subject.last[0, 0]).any(axis=2)
    row = np.flatnonzero(below.any(axis=1))[0]
    left_edge = np.flatnonzero(below[row])[0]
    subject.click(400, 20)  # on no box
    subject.click(left_edge + 5, top + height + row + 5)
    subject.until(lambda shot: not images_on(shot))
    next_images(subject)
    subject.answer("KP_5")
    subject.read()
    subject.output()
    assert [(row["key"], row["response"]) for row in logged(study)] == [("mouse", "-2"), ("5", "2")]
    assert ",-2," in next(study.glob("sessions/*.csv")).read_text()


@pytest.mark.not_on_windows("its amplifier is a Unix pseudo-terminal")
def test_adaptor_gap_inversion_mask_photodiode_and_triggers(tmp_path, screen):
    half = np.zeros((80, 60, 4), np.uint8)
    half[:40] = (7, MARK, 0, 255)  # its lower half is transparent
    Image.fromarray(half).save(tmp_path / "half.png")
    Image.new("RGB", (60, 60), (9, MARK, 0)).save(tmp_path / "adaptor.png")
    rows = [{"image": "half.png", "adaptor": "adaptor.png", "rotation": 180, "trigger": 13}]
    times = {"adaptor_first_s": 1.5, "adaptor_top_up_s": 0.9, "gap_s": 0.2, "mask_s": 0.7}
    settings = QUICK | times | {"exposure_frames": 48, "photodiode": True, "adaptor_scale": 0.5}
    table, study = write_table(tmp_path, rows), tmp_path / "study"
    facespace.new(
        study, "identify", conditions=table, responses=["x", "y"], repeats=2, settings=settings
    )
    with pytest.raises(FacespaceError, match=r"serial port .*absent cannot be opened"):
        facespace.run(study, "s", trigger_port=str(tmp_path / "absent"))
    with pytest.raises(FacespaceError, match="no serial port is named"):
        facespace.run(study, "s")
    assert not (study / "sessions").exists()

    amplifier, port = os.openpty()
    os.set_blocking(amplifier, False)
    subject = screen()
    subject.start("run", study, *RUN, "--trigger-port", os.ttyname(port))
    subject.begin()
    for _ in range(2):
        ((number, box),) = subject.until(images_on)  # the adaptor, with no trigger yet
        assert (number, box[2]) == (9, 80) and subject.last[5, 5].max() == 0
        with pytest.raises(BlockingIOError):
            os.read(amplifier, 9)
        subject.until(lambda shot: shot[5, 5].min() == 255)  # the photodiode's patch lights up
        ((number, (_, top, _, _)),) = images_on(subject.last)
        assert number == 7 and abs(top - 300) <= 8 and (subject.last[250, 400] == 128).all()
        subject.until(lambda shot: shot[5, 5].max() == 0 and images_on(shot[:290]))  # the mask
        assert os.read(amplifier, 9) == bytes([13])
        subject.until(lambda shot: not images_on(shot))
        subject.press("right")
    subject.read()
    subject.output()
    os.close(amplifier)
    os.close(port)

    for row, adaptor_s in zip(logged(study), (1.5, 0.9), strict=True):
        names = ("adaptor_s", "adaptor_gap_s", "exposure_s", "mask_s")
        measured = [float(row[name]) for name in names]
        assert measured == pytest.approx([adaptor_s, 0.2, 0.8, 0.7], abs=0.15)
        assert float(row["rt"]) > 1.4 and row["dropped_frames"].isdecimal()


def test_a_killed_staircase_goes_on_as_an_unbroken_one(tmp_path, screen):
    rows = [{"a": f"{2 * n}.png", "b": f"{2 * n + 1}.png", "level": n} for n in range(9)]
    settings = QUICK | {"in_turn": True, "first_s": 0.6, "gap_s": 0.1}
    study = colour_study(tmp_path, "choice", rows, adaptive="level", trials=6, settings=settings)
    subject = screen()

    def wait_for_image(number):
        subject.until(lambda shot: [shown for shown, _ in images_on(shot)] == [number])
        time.sleep(FASTEST_ANSWER_S)

    def answer(trials):
        """Choose image a below level 4, and else image b. The left key means the first shown."""
        for _ in range(trials):
            ((first, _),) = subject.until(images_on)
            level, is_a_first = first // 2, first % 2 == 0
            wait_for_image(first + 1 if is_a_first else first - 1)
            wants_a = level < 4
            subject.answer("left" if wants_a == is_a_first else "right")

    subject.start("run", study, *RUN)
    subject.begin()
    answer(3)
    subject.until(images_on)
    subject.process.kill()
    subject.output(KILLED)
    subject.start("run", study, *RUN, "--resume")
    subject.begin()
    answer(3)
    subject.read()
    subject.output()

    unbroken = steps_of(
        schedule_of(study, 1), lambda s: "a" if s.condition.values["level"] < 4 else "b"
    )
    planned = [(str(step.condition.values["level"]), step.side) for step in unbroken]
    assert [(row["level"], row["a_side"]) for row in logged(study)] == planned
    assert [row["status"] for row in logged(study)] == ["ok"] * 3 + ["repeated", "ok", "ok"]
