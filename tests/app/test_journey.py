"""A whole study in the browser, from photographs to a report."""

import csv
import shutil
import time

import numpy as np
import pytest
from playwright.sync_api import expect

import facespace

from ..experiment.outsider import outsider
from .conftest import wait_until_live
from .controls import button, field
from .sitting import booth_of, seated


@pytest.fixture
def subject(tmp_path):
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb: sudo apt install xvfb libglu1-mesa libfontconfig1")
    with outsider(tmp_path) as person:
        yield person


@pytest.mark.display
def test_from_photographs_to_a_report(start_app, page, go, subject, small_heads, tmp_path):
    booth = booth_of(subject)
    with start_app(tmp_path / "first", **booth) as app:
        page.goto(app.address)
        wait_until_live(page)
        study = build(page, small_heads, tmp_path)
        go(page, "Experiment")
        shorten(page)
        go(page, "Subjects")
        start(page)
        with seated(subject, study):
            subject.begin()
            answer(subject, study, trials=2)
            page.goto("about:blank")
            app.process.kill()
            app.process.wait()
            answer(subject, study, trials=1)
            subject.read()  # the break

            with start_app(tmp_path / "second", study, **booth) as reopened:
                page.goto(reopened.address)
                wait_until_live(page)
                expect(page.get_by_role("heading", name="Subject 007 is running")).to_be_visible()
                answer(subject, study, trials=3)
                subject.read()
                expect(page.get_by_text("Subject 007 is done: 6 of 6 trials")).to_be_visible()
                button(page, "Go on").click()
                expect(page.get_by_role("row", name="007")).to_contain_text("done")
                go(page, "Results")
                report_and_export(page)
    for log in (app.log, reopened.log):
        assert "Traceback" not in log.read_text("utf-8")
    [session] = facespace.status(study).sessions
    assert session.info.interruptions == () and session.info.participant.age == 31


def build(page, small_heads, tmp_path):
    field(page, "Keep it in").fill(str(tmp_path))
    field(page, "Name").fill("a/b")
    button(page, "Begin").click()
    expect(page.locator(".q-field--error")).to_contain_text("“Name” names a folder")
    expect(field(page, "Name")).to_have_value("a/b")
    field(page, "Name").fill("my study")
    page.keyboard.press("Enter")
    study = tmp_path / "my study"

    expect(page.get_by_role("heading", level=1)).to_have_text("Faces")
    page.wait_for_function("window.did_handshake === true")
    field(page, "Folder of photographs").fill(str(small_heads))
    page.get_by_role("checkbox", name="Aligned").click()
    field(page, "Size").fill("64")
    field(page, "Components").fill("3, 90")
    button(page, "Build").click()
    expect(page.locator("[data-setting=components]")).to_contain_text("Too few faces")
    expect(field(page, "Size")).to_have_value("64")
    field(page, "Components").fill("3, 8")
    expect(page.locator(".code").first).to_contain_text("--components 3,8 --size 64 --aligned")

    button(page, "Build").click()
    expect(page.get_by_role("option")).to_have_count(24)
    assert facespace.open_space(study).settings.size == 64
    return study


def shorten(page):
    field(page, "Faces in a block").fill("3")
    expect(page.get_by_text("Each subject does 6 trials in 2 blocks")).to_be_visible()
    page.get_by_role("tab", name="Timing").click()
    field(page, "Fixation").fill("0,1")
    expect(button(page, "Cross 0.1 s")).to_be_visible()
    button(page, "Save").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()


def start(page):
    page.get_by_text("Age, gender, vision and slot").click()
    field(page, "Age").fill("31")
    field(page, "Screen width").fill("4")
    field(page, "Viewing distance").fill("57")
    field(page, "Subject ID").fill("007")
    page.keyboard.press("Enter")
    expect(page.locator("[data-setting=screen_width_cm]")).to_contain_text("cannot be right")
    field(page, "Screen width").fill("40")
    button(page, "Start the session").click()
    expect(page.get_by_role("heading", name="Subject 007 is running")).to_be_visible()


def answer(subject, study, trials):
    """Press the key of the lower face that equals the upper one, pixel for pixel."""
    display = facespace.status(study).sessions[0].info.display
    size, extent = display.image_px, display.extent_px
    left, top = ((side - extent) // 2 for side in subject.size)

    def matching_side(shot):
        def face(x, y):
            return shot[top + y : top + y + size, left + x : left + x + size]

        target, far = face((extent - size) // 2, 0), extent - size
        below = {"left": face(0, far), "right": face(far, far)}
        sides = [side for side, pixels in below.items() if np.array_equal(pixels, target)]
        return sides[0] if len(sides) == 1 and target.any() else None

    for _ in range(trials):
        side = subject.until(matching_side)
        time.sleep(0.05)  # nobody answers within the flip itself
        subject.answer(side)


def report_and_export(page):
    button(page, "Make the report").click()
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("1 real subject")
    page.get_by_role("tab", name="Export").click()
    button(page, "Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="trials.csv").click()
    trials = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(trial["subject"], trial["correct"]) for trial in trials] == [("007", "1")] * 6
