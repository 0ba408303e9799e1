"""Make the README's pictures from a demo study: python benchmarks/pictures.py data/demo

It needs Linux with Xvfb and Chromium.
"""

import shutil
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from facespace.stimuli.space.images import sheet
from facespace.study.folder import Study
from facespace.study.paper import built_stimuli

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests" / "experiment"))
from outsider import outsider  # noqa: E402

OUT = ROOT / "docs" / "images"
FACES = ("head003", "head006")
CONDITIONS = [("ORIG", None), *product(("BTH", "PIX"), (5, 15, 98))]
TILE = (176, 176)
CHROMIUM = (
    "chromium --headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync "
    "--disable-background-networking --disable-component-update --hide-scrollbars"
)


def picture_of_stimuli(study: Study) -> None:
    files = {
        (stimulus.face, stimulus.mode, stimulus.components): study.stimuli / stimulus.file
        for stimulus in built_stimuli(study.stimulus_set)
    }
    rows = []
    for face in FACES:
        images = [Image.open(files[face, mode, level]) for mode, level in CONDITIONS]
        rows.append([np.asarray(image.resize(TILE)) for image in images])
    captions = [f"{mode} {level}" if level else mode for mode, level in CONDITIONS]
    Image.fromarray(sheet(rows, captions)).save(OUT / "stimuli.png")


def picture_of_task(study: Study, work: Path) -> None:
    copy = shutil.copytree(study.folder, work / "study")
    with outsider(work, (900, 620)) as subject:
        subject.start("run", copy, "--subject", "x", "--screen-width-cm", 22, "--distance-cm", 57)
        subject.begin()
        subject.until(lambda shot: (shot > 60).mean() > 0.12)  # until the three faces show
        Image.fromarray(subject.last).convert("L").save(OUT / "task.png")


def picture_of_report(study: Study, work: Path) -> None:
    options = [f"--user-data-dir={work}/chromium", f"--screenshot={OUT}/report.png"]
    page = (study.report / "index.html").resolve().as_uri()
    subprocess.run([*CHROMIUM.split(), *options, "--window-size=1100,1000", page], check=True)


if __name__ == "__main__":
    demo = Study.open(sys.argv[1])
    picture_of_stimuli(demo)
    with tempfile.TemporaryDirectory() as folder:
        picture_of_task(demo, Path(folder))
        picture_of_report(demo, Path(folder))
