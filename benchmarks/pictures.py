"""Make the pictures of the README and the manual, all from synthetic heads.

    python benchmarks/pictures.py FOLDER [PICTURE ...]

The studies that they show are made in FOLDER, unless an earlier run has left them there. The
screenshots need Linux with Xvfb and Chromium.
"""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Page, sync_playwright

import facespace
from facespace.stimuli.operations.components import component_direction
from facespace.stimuli.operations.transform import group_direction
from facespace.stimuli.space.images import resized, sheet
from facespace.study.folder import Study
from facespace.study.paper import built_stimuli

ROOT = Path(__file__).parents[1]
sys.path += [str(ROOT / "tests" / "app"), str(ROOT / "tests" / "experiment")]
from conftest import QUIET_FLAGS, running_app, wait_until_live  # noqa: E402
from outsider import outsider  # noqa: E402

OUT = ROOT / "docs" / "images"
WOMAN, MAN = "head003", "head006"
COLOUR_HEADS = 40
TILE_PX = 200
LAPTOP = {"width": 1366, "height": 768}
JPEG_QUALITY = 85
SETTLING_MS = 3000  # for the app's pictures to arrive


def make_studies(folder: Path) -> None:
    if not (folder / "demo").exists():
        facespace.demo(folder / "demo")
    if not (folder / "colour").exists():
        facespace.write_heads(folder / "heads", COLOUR_HEADS, size=512)
        facespace.build(folder / "heads", folder / "colour", aligned=True, colour=True, size=512)


def save_sheet(
    name: str, rows: list[list[np.ndarray]], columns: Sequence[str], row_names: Sequence[str] = ()
) -> None:
    tiles = []
    for row in rows:
        tiles.append([resized(image, TILE_PX) for image in row])
    picture = Image.fromarray(sheet(tiles, columns, row_names))
    picture.save(OUT / f"{name}.jpg", quality=JPEG_QUALITY, optimize=True)


def built_stimulus(study: Path, face: str, mode: str, components: int | None = None) -> np.ndarray:
    opened = Study.open(study)
    for stimulus in built_stimuli(opened.stimulus_set):
        if (stimulus.face, stimulus.mode, stimulus.components) == (face, mode, components):
            return np.asarray(Image.open(opened.stimuli / stimulus.file))
    raise LookupError(f"{study} has no {mode} {components} of {face}.")


def stimuli(folder: Path) -> None:
    space = facespace.open_space(folder / "colour")
    woman, man = space.face(WOMAN), space.face(MAN)
    is_man = np.arange(COLOUR_HEADS) % 2 == 1  # women and men take turns
    masculine = group_direction(space, ~is_man, is_man)
    faces = {
        "One face": woman,
        "Their morph": (woman + man) / 2,
        "Another face": man,
        "More feminine": man - masculine,
        "Caricature": man + 0.6 * (man - space.average),
        "Average": space.average,
    }
    save_sheet("stimuli", [[space.renderer.render(face) for face in faces.values()]], list(faces))


def shape_and_texture(folder: Path) -> None:
    space = facespace.open_space(folder / "colour")
    average = space.average
    rows = []
    for name, other_name in ((WOMAN, MAN), (MAN, WOMAN)):
        face, other = space.face(name), space.face(other_name)
        versions = [
            face,
            facespace.Face(face.shape, average.texture),
            facespace.Face(average.shape, face.texture),
            facespace.Face(face.shape, other.texture),
        ]
        rows.append([space.renderer.render(version) for version in versions])
    columns = ["The face", "Its shape alone", "Its texture alone", "Textures swapped"]
    save_sheet("shape_and_texture", rows, columns)


def components(folder: Path) -> None:
    space = facespace.open_space(folder / "colour")
    distances = (-3, -1.5, 0, 1.5, 3)
    shown = [("shape", 1), ("shape", 2), ("texture", 2)]
    rows = []
    for part, number in shown:
        direction = component_direction(space, part, number)
        rows.append([space.renderer.render(space.average + sd * direction) for sd in distances])
    columns = [f"{sd:+g} SD" if sd else "Average" for sd in distances]
    save_sheet("components", rows, columns, [f"{part} {number}" for part, number in shown])


def leave_one_out(folder: Path) -> None:
    levels = [0, 5, 15, 98]
    with tempfile.TemporaryDirectory() as out:
        made = facespace.mix(folder / "demo", MAN, k=levels, out=out)
        by_level = {int(row["components"]): made.folder / row["file"] for row in made.rows}
        row = [np.asarray(Image.open(by_level[level])) for level in levels]
    row.append(built_stimulus(folder / "demo", MAN, "ORIG"))
    columns = ["The others' average", "5 components", "15", "98", "The face itself"]
    save_sheet("leave_one_out", [row], columns)


def modes(folder: Path) -> None:
    names, levels = ("TEX", "SHP", "BTH", "PIX"), (5, 98)
    rows = []
    for level in levels:
        row = [built_stimulus(folder / "demo", WOMAN, mode, level) for mode in names]
        rows.append([built_stimulus(folder / "demo", WOMAN, "ORIG"), *row])
    save_sheet("modes", rows, ["ORIG", *names], [f"k = {level}" for level in levels])


def task(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as work:
        copy = shutil.copytree(folder / "demo", Path(work, "study"))
        with outsider(Path(work), (900, 620)) as subject:
            geometry = ["--screen-width-cm", 22, "--distance-cm", 57]
            subject.start("run", copy, "--subject", "x", *geometry)
            subject.begin()
            subject.until(lambda shot: (shot > 60).mean() > 0.12)  # until the three faces show
            Image.fromarray(subject.last).convert("L").save(OUT / "task.png")


@contextmanager
def browser_page() -> Iterator[Page]:
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_FLAGS)
        yield browser.new_page(viewport=LAPTOP)


def report(folder: Path) -> None:
    with browser_page() as page:
        page.set_viewport_size({"width": 1100, "height": 1000})
        page.goto((folder / "demo/report/index.html").resolve().as_uri())
        page.screenshot(path=OUT / "report.png")
    few_colours = Image.open(OUT / "report.png").convert("RGB").quantize(128)
    few_colours.save(OUT / "report.png", optimize=True)


def app(folder: Path) -> None:
    def shoot(name: str, height: float = LAPTOP["height"]) -> None:
        page.wait_for_timeout(SETTLING_MS)
        area = {"x": 0, "y": 0, "width": LAPTOP["width"], "height": height}
        page.screenshot(path=OUT / f"{name}.jpg", quality=JPEG_QUALITY, clip=area)

    def go_to(screen: str) -> None:
        with page.expect_navigation():
            page.get_by_role("navigation").get_by_role("link", name=screen).click()
        wait_until_live(page)

    with tempfile.TemporaryDirectory() as work, browser_page() as page:
        shutil.copytree(folder / "colour", Path(work, "study"))
        with running_app(Path(work), "study") as server:
            page.goto(server.address)
            wait_until_live(page)
            go_to("Make")
            for slider, amount in {"Morph": "40", "Caricature": "30"}.items():
                page.get_by_label(f"{slider}, as a number", exact=True).fill(amount)
            # The command below the sliders holds this computer's paths, so it is cut off.
            save_button = page.get_by_role("button", name="Save a set").bounding_box()
            shoot("app_make", height=save_button["y"] + save_button["height"] + 4)
            go_to("Experiment")
            shoot("app_experiment")


PICTURES = [stimuli, shape_and_texture, components, leave_one_out, modes, task, report, app]

if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    studies, wanted = Path(sys.argv[1]), sys.argv[2:]
    make_studies(studies)
    for draw in PICTURES:
        if not wanted or draw.__name__ in wanted:
            draw(studies)
