import shutil
import sys

import pytest
from PIL import Image
from playwright.sync_api import expect

import facespace

from .controls import button

# A name that would run, or vanish, if it were taken for HTML or for a template.
MARKUP = "{{ 6 + 7 }} &amp; `a` $x" + ("" if sys.platform == "win32" else "<img src=x onerror=y>")


@pytest.fixture(scope="module")
def built(once, small_heads):
    """Six heads, one of them a TIFF file, and a picture with no face."""

    def make(folder):
        photos = folder / "photos"
        photos.mkdir(parents=True)
        for number in range(1, 5):
            shutil.copy(small_heads / f"head00{number}.png", photos)
        shutil.copy(small_heads / "head005.png", photos / f"{MARKUP}.png")
        Image.open(small_heads / "head006.png").save(photos / "scan.tif")
        Image.new("L", (256, 256), 90).save(photos / "wall.png")
        facespace.build(photos, folder / "study", size=64, components=[2])

    return once("app_faces", make)


@pytest.fixture
def photos(built):
    return built / "photos"


@pytest.fixture
def study(built, tmp_path):
    return shutil.copytree(built / "study", tmp_path / "study")


def reviewed(study, face):
    return next(each for each in facespace.review(study).photographs if each.face == face)


def look_at(page, face):
    page.get_by_role("option").filter(has_text=face).click()
    expect(page.locator(".verdict").get_by_role("heading")).to_have_text(face)


def drag(page, name, to):
    """Drag a point to a place in the photograph, by where the browser has drawn that."""
    point = page.locator(f"[data-point={name}]")
    point.hover()
    photograph = page.locator(".editor image")
    box = photograph.bounding_box()
    scale = box["width"] / float(photograph.get_attribute("width"))
    page.mouse.down()
    page.mouse.move(box["x"] + (to[0] + 0.5) * scale, box["y"] + (to[1] + 0.5) * scale)
    page.mouse.up()


def test_points_are_dragged_undone_and_saved_for_their_own_photograph(visit, study, photos):
    contents = {path: path.read_bytes() for path in photos.iterdir()}
    x, y = reviewed(study, "scan").points["chin"]
    page = visit(study, photos=photos)
    in_order = [each.face for each in facespace.review(study).photographs]
    expect(page.locator(".face-words > :first-child")).to_have_text(in_order)

    look_at(page, "scan")
    page.locator("[data-point=chin]").focus()
    page.keyboard.press("+")
    drag(page, "chin", (x + 3, y - 5))
    page.locator("[data-point=nose]").press("ArrowLeft")
    page.keyboard.press("Shift+ArrowLeft")
    expect(page.locator(".point.own")).to_have_count(2)
    page.keyboard.press("Control+z")
    expect(page.locator(".point.own")).to_have_count(1)

    look_at(page, MARKUP)
    expect(page.get_by_role("button", name="Save points")).to_be_disabled()
    assert not facespace.review(study).is_pending
    look_at(page, "scan")
    button(page, "Save points").click()
    expect(page.get_by_role("option", selected=True)).to_contain_text("Awaits a build")
    given = {each.face: each.given_points for each in facespace.review(study).photographs}
    assert given.pop("scan") == {"chin": pytest.approx((x + 3, y - 5), abs=0.5)}
    assert not any(given.values())
    assert {path: path.read_bytes() for path in photos.iterdir()} == contents


def test_where_no_face_was_found_wrong_points_are_refused_and_kept(visit, study, photos):
    page = visit(study, photos=photos)
    expect(page.locator(".point")).to_have_count(4)
    drag(page, "left_pupil", (90, 100))
    button(page, "Save points").click()
    expect(page.locator(".verdict").get_by_role("alert").last).to_contain_text("make no face")
    places = {"right_pupil": (160, 100), "left_mouth": (100, 175), "right_mouth": (150, 175)}
    for name, place in places.items():
        drag(page, name, place)
    button(page, "Save points").click()
    expect(page.get_by_role("option", selected=True)).to_contain_text("Awaits a build")
    assert reviewed(study, "wall").given_points["left_pupil"] == pytest.approx((90, 100), abs=0.5)


def test_a_second_tab_follows_the_first_and_the_command_line(visit, laptop, study, photos):
    page = visit(study, photos=photos)
    other_tab = laptop.new_page()
    other_tab.goto(page.url)
    look_at(other_tab, "head003")
    other_tab.locator("[data-point=chin]").press("ArrowDown")

    look_at(page, "head001")
    button(page, "Leave this face out").click()
    expect(other_tab.get_by_role("option").filter(has_text="head001")).to_contain_text("To be left")
    look_at(page, "head002")
    page.get_by_label("The same person as").fill("head004")
    page.locator(".q-menu").get_by_text("head004").click()
    expect(page.locator(".verdict .code")).to_contain_text("--same-as")

    facespace.build(photos, study)
    expect(page.get_by_text("Built as one person with head004.")).to_be_visible()
    expect(other_tab.get_by_role("option").filter(has_text="head001")).to_contain_text("Left out")
    expect(other_tab.get_by_role("option", selected=True)).to_contain_text("Points not saved")


def test_each_photograph_has_its_own_stimulus_beside_it(visit, study, photos):
    page = visit(study, photos=photos)
    stimulus = page.get_by_role("img", name="As subjects will see it")
    look_at(page, MARKUP)
    expect(stimulus).to_have_js_property("naturalWidth", 64)
    look_at(page, "scan")
    sent = page.request.get(stimulus.evaluate("image => image.src")).body()
    assert sent == (study / "stimuli/ORIG/scan_ORIG.png").read_bytes()
    look_at(page, "wall")
    expect(stimulus).to_have_count(0)


def test_a_photograph_that_has_changed_cannot_be_corrected(visit, study, photos, tmp_path):
    swapped = shutil.copytree(photos, tmp_path / "photos")
    shutil.copy(photos / "head002.png", swapped / "head001.png")
    page = visit(study, photos=swapped)
    look_at(page, "head001")
    expect(page.locator(".stage")).to_contain_text("is not the photograph that was built")
    expect(page.locator(".point")).to_have_count(0)


def test_stimuli_that_subjects_have_seen_cannot_be_changed(visit, study, photos):
    page = visit(study, photos=photos)
    look_at(page, "head001")
    expect(page.locator(".point")).to_have_count(10)
    (study / "sessions").mkdir()
    (study / "sessions" / "P01.csv").write_bytes(b"subject")
    expect(page.get_by_text("Subjects have seen these stimuli")).to_be_visible()
    expect(page.locator(".point")).to_have_count(0)
    expect(page.locator(".verdict").get_by_role("button")).to_have_count(0)
