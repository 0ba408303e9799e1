"""Make the README's pictures from a demo study: python benchmarks/pictures.py data/demo

It needs Linux with Xvfb and Chromium.
"""

import shutil
import subprocess
import sys
import tempfile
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
SHOWN = [("ORIG", None), *[(m, k) for m in ("BTH", "PIX") for k in (5, 15, 98)]]
CHROMIUM = (
    "chromium --headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync "
    "--disable-background-networking --disable-component-update --hide-scrollbars"
)


def main(study: Study, work: Path) -> None:
    files = {
        (s.face, s.mode, s.components): study.stimuli / s.file
        for s in built_stimuli(study.stimulus_set)
    }
    rows = [
        [np.asarray(Image.open(files[face, *condition]).resize((176, 176))) for condition in SHOWN]
        for face in ("head003", "head006")
    ]
    Image.fromarray(sheet(rows, [f"{m} {k or ''}" for m, k in SHOWN])).save(OUT / "stimuli.png")

    copy = shutil.copytree(study.folder, work / "study")
    with outsider(work, (900, 620)) as subject:
        subject.start("run", copy, "--subject", "x", "--screen-width-cm", 22, "--distance-cm", 57)
        subject.begin()
        subject.until(lambda shot: (shot > 60).mean() > 0.12)
        Image.fromarray(subject.last).convert("L").save(OUT / "task.png")

    options = [f"--user-data-dir={work}/chromium", f"--screenshot={OUT}/report.png"]
    page = (study.report / "index.html").resolve().as_uri()
    subprocess.run([*CHROMIUM.split(), *options, "--window-size=1100,1000", page], check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Study.open(sys.argv[1]), Path(folder))
