"""Time and peak memory of every command, as Markdown: python benchmarks/speed.py LONDON [PART...]

The parts are peers, faces, colour, subjects and other; the default is all. It needs Linux and a
quiet machine. Each job runs twice in a new process: as a command, and as a Python call that is
timed after its imports. `run` and `check` need a subject, so timing.py measures the runner.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import Any

import numpy as np
from accuracy import copied
from PIL import Image

import facespace
from facespace.parallel import parallel_map
from facespace.stimuli import synthetic as heads
from facespace.stimuli.photos.templates import Template

CALL = """
import time, facespace
function = facespace.{name}
start = time.perf_counter()
function(*{arguments!r}, **{options!r})
print(time.perf_counter() - start)
"""
# A process inherits its parent's peak memory, so a small one starts each job.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.check_call(sys.argv[1:])
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
FUNCTIONS = {"random": "random_faces", "heads": "write_heads"}
FLAGS = {"source": "from"}


def measured(*command: Any) -> tuple[float, float, str]:
    """A process's seconds, peak megabytes and output."""
    *output, last = subprocess.check_output(
        [sys.executable, "-c", TIMER, *map(str, command)], text=True
    ).splitlines()
    seconds, kilobytes = map(float, last.split())
    return seconds, kilobytes / 1024, "\n".join(output)


def job(name: str, *arguments: str, fresh: str = "", **options: Any) -> tuple[float, float, float]:
    """Seconds as a command and as a call, and megabytes. `fresh` is removed before each."""
    flags = [
        f"--{FLAGS.get(key, key)}" + ("" if value is True else f"={value}")
        for key, value in options.items()
    ]
    call = CALL.format(name=FUNCTIONS.get(name, name), arguments=arguments, options=options)
    if "components" in options:
        flags = [f"--components={','.join(map(str, options['components']))}"]
    results = []
    for command in (["-m", "facespace", name, *arguments, *flags], ["-c", call]):
        shutil.rmtree(fresh or "nothing", ignore_errors=True)
        results.append(measured(sys.executable, *command))
    return results[0][0], float(results[1][2].split()[-1]), max(results[0][1], results[1][1])


def table(columns: dict[str, dict[str, tuple[float, float, float]]]) -> None:
    print("\n| Command s / call s / MB |", " | ".join(columns), "|\n|---|" + "--:|" * len(columns))
    for name in next(iter(columns.values())):
        cells = ("{:.1f} / {:.1f} / {:,.0f}".format(*column[name]) for column in columns.values())
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def photographed_heads(count: int) -> Path:
    """Synthetic heads as JPEG photographs of many framings, with labels and one template."""
    folder, made = Path(f"heads{count}"), heads.make_heads(count, 7)
    folder.mkdir()

    def write(index: int) -> None:
        corner = np.random.default_rng(index).integers(0, 200, 2)
        image = Image.new("RGB", (600, 600))
        image.paste(Image.fromarray(heads.render(made[index], size=400)), tuple(corner))
        image.save(folder / f"{made[index].name}.jpg", quality=92)
        if index == 0:
            points = heads.project(made[0], heads.POINTS["lips"], size=400) + corner
            Path(f"seeds{count}").mkdir()
            Path(f"seeds{count}", f"{made[0].name}.tem").write_text(Template(points).as_tem())

    parallel_map(write, range(count))
    Path(f"labels{count}.csv").write_text(
        "face,sex\n" + "".join(f"{h.name},{h.sex}\n" for h in made)
    )
    return folder


def face_jobs(count: int) -> dict[str, tuple[float, float, float]]:
    photos, study, labels = str(photographed_heads(count)), f"study{count}", f"labels{count}.csv"
    results = {"`build`": job("build", photos, study, fresh=study)}
    first, second = facespace.open_space(study).names[:2]
    new = copied(sorted(Path(photos).iterdir())[:10], Path(f"new{count}"))
    for name, arguments, options in [
        ("audit", [], {}),
        ("landmarks", [], {"source": f"seeds{count}", "out": f"found{count}"}),
        ("evaluate", [], {}),
        ("classify", [], {"labels": labels}),
        ("encode", [str(new)], {}),
        ("morph", [first, second], {}),
        ("transform", [], {"labels": labels, "towards": "male"}),
        *[(tool, [], {}) for tool in ("sheets", "scores", "average", "random")],
        *[(tool, [], {}) for tool in ("caricature", "symmetrise")],
    ]:
        results[f"`{name}`"] = job(name, study, *arguments, **options)
    own = f"own{count}"
    results["`new`"] = job("new", own, fresh=own, task="rate", images=photos)
    return results | {"`build`, other levels": job("build", photos, study, components=[4, 8, 12])}


def subject_jobs(count: int) -> dict[str, tuple[float, float, float]]:
    results = {"`simulate`": job("simulate", "london", subjects=count)}
    return results | {f"`{n}`": job(n, "london") for n in ("status", "analyse", "export", "power")}


def peers(london: Path, build: tuple[float, float, float]) -> None:
    venv.create("menpo", with_pip=True)
    measured(
        "menpo/bin/python", "-m", "pip", "install", "-q", "menpo==0.11.1", "opencv-python-headless"
    )
    print(f"\n| Way | Seconds | Over `build` |\n|---|--:|--:|\n| `build` | {build[0]:.1f} | 1 |")
    for way in ("floor", "textbook", "menpo"):
        python = "menpo/bin/python" if way == "menpo" else sys.executable
        taken = float(measured(python, PEERS, way, london, "london/stimuli")[2])
        print(f"| {way} | {taken:.1f} | {taken / build[0]:.2f} |", flush=True)


def main(london: Path, parts: list[str]) -> None:
    copied(london.glob("[!.]*.jpg"), Path("photos"))
    build = job("build", "photos", "london", fresh="london")
    other = {"`build`, London": build}
    if "peers" in parts:
        peers(london, build)
    if "colour" in parts:
        colour = job("build", "photos", "colour", fresh="colour", size=512, colour=True)
        other["`build`, London, 512 px colour"] = colour
    if "other" in parts:
        other["`demo`"] = job("demo", "demo", fresh="demo")
        other["`heads`"] = job("heads", "made", fresh="made", count=100, seed=1, size=256)
        other["`misalignment`"] = job("misalignment", "turned", fresh="turned")
        print(f"\n`--help`: {measured(sys.executable, '-m', 'facespace', '--help')[0]:.2f} s")
    table({"": other})
    if "subjects" in parts:
        table({f"{count} subjects": subject_jobs(count) for count in (24, 240)})
    if "faces" in parts:
        table({f"{count:,} faces": face_jobs(count) for count in (20, 100, 1000)})


PEERS = Path(__file__).resolve().with_name("peers.py")

if __name__ == "__main__":
    source = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        main(source, sys.argv[2:] or ["peers", "faces", "colour", "subjects", "other"])
