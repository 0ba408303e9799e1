"""Real sessions in a real window, seen and answered by another process."""

import math
import signal
import time
from textwrap import dedent

import numpy as np
import pytest
from PIL import Image

from facespace.experiment.sessions.log import replay
from facespace.experiment.sessions.status import status
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

from ..outsider import configure, is_text, make_study
from ..scripted import schedule_of

pytestmark = pytest.mark.display

NEEDS_X = "it sets up an X server of its own"
GEOMETRY = ("--screen-width-cm", 30, "--distance-cm", 57)

# What PsychoPy sees on a Retina screen: half the size in points, and its own Retina arithmetic.
RETINA = """
from facespace.experiment.lab import booth, window as display
width, height = display.screen_size(1)
booth.screen_size = display.screen_size = lambda screen: (width / 2, height / 2)
from psychopy import visual
class Window(visual.Window):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.useRetina, self.clientSize = True, self.clientSize / 2
visual.Window = Window
"""


def twelve_degrees(width_px, width_cm, distance_cm):
    return 2 * distance_cm * math.tan(math.radians(6)) * width_px / width_cm


def assert_shows(square, path):
    expected = Image.open(path).resize(square.shape[:2], Image.Resampling.LANCZOS)
    assert np.array_equal(square, expected.convert("RGB"))


def test_an_outside_subject_completes_a_session_and_only_true_responses_count(
    tmp_path, screen, printed_by
):
    study = make_study(tmp_path / "Étude 1", faces=2, size=256, fixation_s=0.3)
    subject = screen()
    subject.start("run", study, "--subject", "007", *GEOMETRY, "--age", 23, "--vision", "normal")
    subject.begin()
    seen, keys = [], []
    for number in range(6):
        if number in (2, 4):
            subject.read()
        seen.append(faces := subject.faces())
        keys.append(faces.other if number == 3 else faces.match)
        unused = "left" if keys[-1] == "right" else "right"
        if number == 0:  # held into the next trial
            subject.key(keys[0], True)
            subject.answer()
            continue
        if number == 1:
            time.sleep(0.8)  # by now the X server repeats the held key
            subject.key(keys[0], False)
        subject.press("a", "space", "up")
        subject.answer(keys[-1], unused, unused)  # the last two come before the next onset
    subject.read()
    output = subject.output()

    [session] = read_sessions(Study(study))
    assert [row["key"] for row in session.trials] == keys
    assert [row["correct"] for row in session.trials] == list("111011")
    assert float(session.trials[1]["rt"]) > 0.8
    for row, faces in zip(session.trials, seen, strict=True):
        assert (row["subject"], row["correct_side"], row["status"]) == ("007", faces.match, "ok")
        assert abs(faces.box[2] - twelve_degrees(subject.size[0], 30, 57)) <= 0.5
        assert_shows(faces.target, study / "stimuli" / f"{row['face']}_ORIG_None.png")
        assert_shows(getattr(faces, faces.other), study / "stimuli" / row["file"])
    info = session.info
    assert (info.slot, info.participant.age, info.display.image_px) == (1, 23, len(faces.target))
    assert info.finished and info.versions["psychopy"] and "left arrow key" in info.instructions
    assert "30 cm wide, viewed from 57 cm" in output and info.group["mode"] not in output
    printed_by("analyse", study)
    assert "007" in (study / "report" / "index.html").read_text(encoding="utf-8")


@pytest.mark.not_on_windows(NEEDS_X)
def test_a_retina_screen_colour_and_a_changed_task(tmp_path, screen):
    task = {"left_key": "f", "right_key": "j", "practice_trials": 1, "feedback_s": 0.01}
    task |= {"levels": [5], "fixation_s": 0.1, "break_every": 1, "exposure_s": 2.0}
    task |= {"instructions": "שלום עולם", "start_text": "start.png"}
    study = make_study(tmp_path / "s", faces=2, colour=True, stimuli={"background": 20}, **task)
    page = Image.new("L", (1026, 770), 20)
    page.paste(255, (100, 100, 300, 110))
    page.paste(255, (100, 100, 110, 300))
    page.save(study / "start.png")
    subject = screen((1026, 770))
    geometry = ("--screen-width-cm", 28.6, "--distance-cm", 45)
    subject.start("run", study, "--subject", "../=é", "--slot", 7, *geometry, prelude=RETINA)
    subject.begin("f", "j")
    keys = {"left": "f", "right": "j"}
    subject.answer(keys[subject.faces().other])
    subject.until(lambda shot: np.array_equal(shot, page.convert("RGB")))
    subject.read()
    faces = subject.faces()
    subject.until(lambda shot: (shot == 20).all())
    subject.answer(keys[faces.match])
    subject.read()
    subject.answer(keys[subject.faces().match])
    subject.read()
    subject.output()

    [session] = read_sessions(Study(study))
    rows = [(row["block"], row["status"], row["correct"]) for row in session.trials]
    assert rows == [("0", "practice", "0"), ("1", "ok", "1"), ("1", "ok", "1")]
    assert float(session.trials[1]["exposure_s"]) == pytest.approx(2, abs=0.25)
    assert session.trials[2]["exposure_s"] == session.trials[2]["rt"]
    assert float(session.trials[1]["rt"]) > 1.9 and session.trials[1]["key"] == keys[faces.match]
    assert abs(faces.box[2] - twelve_degrees(1026, 28.6, 45)) <= 0.5
    assert_shows(getattr(faces, faces.other), study / "stimuli" / session.trials[1]["file"])
    info = session.info
    assert (info.subject, info.slot, info.display.pixel_ratio) == ("../=é", 7, 2)


def test_the_shift_keys_answer_a_study_from_a_mac_whose_font_is_missing(tmp_path, screen):
    task = {"left_key": "lshift", "right_key": "rshift", "font": "Chalkboard SE"}
    study = make_study(tmp_path / "s", faces=2, levels=[5], fixation_s=0.1, **task)
    subject = screen()
    subject.start("run", study, "--subject", "山田", *GEOMETRY)
    subject.begin("Shift_L", "Shift_R")
    for key in ("Shift_R", "Shift_L"):
        subject.faces()
        subject.answer(key)
    subject.read()
    assert "Subject 山田 is done" in subject.output()
    [session] = read_sessions(Study(study))
    assert [row["key"] for row in session.trials] == ["rshift", "lshift"]


@pytest.mark.not_on_windows("it sends Unix signals")
def test_every_kind_of_stop_resumes_at_the_next_trial(study, screen):
    configure(study, fixation_s=0.05, levels=[5, 15])
    subject = screen()
    code = dedent("""
        import sys
        from facespace.experiment.sessions.run import run
        run(sys.argv[1], "a", screen_width_cm=30, distance_cm=57)
        while True:
            run(sys.argv[1], "A", resume=True)""")
    process = subject.python(code, study)

    def answer(trials):
        for _ in range(trials):
            subject.answer(subject.faces().match)

    subject.begin()
    answer(1)
    subject.faces()
    subject.answer("escape")  # with trial 2 on the screen
    subject.begin()
    answer(2)
    subject.until(is_text)
    process.send_signal(signal.SIGINT)  # in the break
    subject.until(lambda shot, page=subject.last: not np.array_equal(shot, page))
    subject.begin()
    answer(1)
    interrupted = subject.faces()
    process.kill()  # with trial 5 on the screen
    subject.output(-signal.SIGKILL)
    with next((study / "sessions").glob("*.csv")).open("ab") as log:
        log.write(b"a,TE")
    subject.start("run", study, "--subject", "a", "--resume")
    subject.begin()
    assert np.array_equal(subject.faces().left, interrupted.left)
    answer(2)
    subject.read()
    assert "57 cm (remembered)" in subject.output()

    [session] = read_sessions(Study(study))
    replay(session, schedule_of(study, 1))
    statuses = [row["status"] for row in session.trials if row["correct"] == "1"]
    assert statuses == ["ok", "repeated", "ok", "ok", "repeated", "ok"]
    stops = [(i["cause"], i["trials_done"], i["torn_line"]) for i in session.info.interruptions]
    assert stops == [("escape", 1, ""), ("ctrl-c", 3, ""), ("crash", 4, "a,TE")]


@pytest.mark.not_on_windows(NEEDS_X)
def test_a_pilot_is_short_windowed_and_calibrated_with_the_ruler(tmp_path, screen):
    task = {"levels": [5], "fixation_s": 0, "timeout_s": 0.01}
    study = make_study(tmp_path / "s", faces=6, stimuli={"background": 200}, **task)
    subject = screen()
    subject.start("run", study, "--pilot", "--calibrate")
    subject.until(lambda shot: shot[300, 400].max() == 0 and (shot[300, 60] == 200).all())
    window = subject.last[30:-30, 40:-40]
    assert not subject.last[:30].any() and (window[0] == 200).all()
    assert (window[270, :, 0] == 0).sum() == 360
    subject.press(*"200", "Return")  # in millimetres: it asks again
    subject.press(*"13", "comma", *"56", "BackSpace", "Return")
    subject.until(lambda shot: (shot[300] != 0).any(axis=1).sum() == 720)
    subject.press(*"57", "Return")
    deadline = time.monotonic() + 90
    while subject.process.poll() is None and time.monotonic() < deadline:
        subject.press("space")
        if not any(session.trials for session in read_sessions(Study(study), "pilot")):
            subject.press("left", "right")
        time.sleep(0.2)
    assert "30 cm wide, viewed from 57 cm (measured)" in subject.output()

    [session] = read_sessions(Study(study), "pilot")
    assert [row["kind"] for row in session.trials] == ["pilot"] * 4
    assert ("timeout", "", "0") in {(r["status"], r["rt"], r["correct"]) for r in session.trials}
    assert session.info.slot is None and status(study).next_slot == 1


@pytest.mark.not_on_windows(NEEDS_X)
def test_the_check_measures_the_chosen_screen_and_draws_a_true_ruler(screen):
    subject = screen((640, 480), "-screen", "1", "800x600x24")
    subject.root, subject.size = subject.x.screen(1).root, (800, 600)
    prelude = dedent("""
        from facespace.experiment.lab import checkup
        from psychopy.monitors import Monitor
        checkup.MEASURE_S = 0.1
        monitor = Monitor("lab", width=32, distance=60)
        monitor.setSizePix([800, 600])
        monitor.save()""")
    subject.start("check", "--screen", 2, "--monitor", "lab", prelude=prelude)
    subject.until(lambda shot: is_text(shot) and not shot[:100].any())
    subject.read("left")
    subject.read("right")
    ruler = subject.read()[..., 0] == 255
    assert ruler[300].sum() == ruler[150:, 400].sum() == 10 * 800 / 32
    output = subject.output(1)
    assert "from 60 cm (PsychoPy monitor lab)" in output and "both keys work" in output
    assert "Dropped frames" in output and "Problem: Drawing is not locked" in output
    assert "ruler was not confirmed" not in output


@pytest.mark.not_on_windows(NEEDS_X)
def test_each_trap_gives_its_remedy(study, screen):
    code = dedent("""
        import sys
        from unittest.mock import patch
        from facespace import FacespaceError
        from facespace.experiment.lab import fonts, keyboard as ours
        from facespace.experiment.sessions.run import run

        def attempt(**options):
            try:
                run(sys.argv[1], "a", **options)
            except FacespaceError as error:
                print("Refused:", error, flush=True)

        known = {"screen_width_cm": 30, "distance_cm": 57}
        attempt(distance_cm=57)
        attempt(screen=2)
        attempt(monitor="testMonitor")
        attempt(monitor="typo")
        attempt(screen_width_cm=30, distance_cm=200)
        from psychopy import prefs
        from psychopy.hardware import keyboard
        from psychopy.monitors import Monitor
        assert prefs.hardware["highDPI"] == 2
        with patch.object(keyboard, "havePTB", False):
            attempt(**known)
        with patch.object(keyboard, "getKeyboards", list):
            attempt(**known)
        with patch.object(keyboard, "keyNames", {1: "left"}):
            attempt(**known)
        with patch.object(fonts, "_draws", lambda name: False):
            attempt(**known)
        monitor = Monitor("lab", width=30, distance=57, gamma=2.2)
        monitor.save()
        attempt(monitor="lab")  # Xvfb has no gamma ramp
        ours.DEAD_AFTER_S = 0.1
        with patch.object(keyboard.KeyboardDevice, "getKeys", lambda *_, **__: []):
            attempt(**known)""")
    subject = screen()
    subject.python(code, study)
    subject.read()
    refusals = [line for line in subject.output().splitlines() if line.startswith("Refused")]
    expected = ["never guessed", "no screen 2", "testMonitor", "no monitor 'typo'", "does not fit"]
    expected += ["does not load", "no keyboard", "'right' is not a key", "would be blank"]
    expected += ["refuses the gamma correction", "keys reach the window"]
    for refusal, words in zip(refusals, expected, strict=True):
        assert words in refusal


@pytest.mark.not_on_windows(NEEDS_X)
def test_no_display_and_no_opengl_give_the_remedy_and_take_no_slot(study, screen, cli):
    subject = screen((800, 600), "-extension", "GLX")
    subject.start("run", study, "--subject", "a", *GEOMETRY)
    headless = {name: value for name, value in subject.env.items() if name != "DISPLAY"}
    result = cli("run", study, "--subject", "a", *GEOMETRY, env=headless)
    assert result.returncode == 1 and "There is no display" in result.stderr
    assert "To get OpenGL: sudo apt install" in subject.output(1)
    assert not (study / "sessions").exists()
