"""Time and peak memory of the commands, as Markdown, printed as they are measured.

    python benchmarks/speed.py LONDON [PART...] [--smiling FOLDER]

LONDON is the folder that `facespace fetch london` made. `--help` lists the parts, and the default
is all. It needs Linux and a quiet machine. Each job runs in a new process as a command, and again
as a Python call that is timed after its imports. `run` and `check` need a subject, so timing.py
measures the runner. app.py measures the app.
"""

import argparse
import contextlib
import shutil
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
from accuracy import copied
from beside_peers import beside_mediapipe, beside_r, beside_textbooks, median_seconds, peer_seconds
from jobs import Job, measured, print_header, print_row
from PIL import Image

import facespace
from facespace.parallel import parallel_map
from facespace.stimuli import synthetic as heads
from facespace.stimuli.photos.templates import Template

PARTS = {
    "london": "London's build beside its I/O floor, with other options, and with smiles",
    "heads": "whole heads in colour at 1024 px, beside their I/O floor",
    "rebuild": "building again after adding or correcting a photograph",
    "mediapipe": "the time and accuracy of a MediaPipe script, which this installs",
    "textbooks": "menpo, which this installs, and scikit-image",
    "r": "analyse beside R, which needs afex",
    "subjects": "the commands on sessions, for 24 and 240 subjects",
    "tools": "the commands on faces, for 20 and 100 faces",
    "thousand": "the same for 1,000 faces",
    "other": "the commands that need no input",
}
PHOTO_PX, HEAD_PX = 600, 400
NEW_PHOTOGRAPHS = 10  # that `encode` gets
CORRECTION_PX = 10
FLOOR_ROUNDS = 5


def jpegs(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.jpg"))


@cache
def london_study() -> str:
    """A default build of London, for the parts that start from one."""
    Job("build", "photos", "london").as_command()
    return "london"


def print_floor(floor_s: float, build_s: float) -> None:
    name = f"Its I/O floor (`build` takes {build_s / floor_s:.2f} times as long)"
    print(f"| {name} | {floor_s:.2f} | | |", flush=True)


def london_builds(smiling: Path | None) -> None:
    london_study()  # so that the first row does not pay for cold caches
    print_header("London")
    print_row(Job("build", "photos", "built"), fresh="built")

    def build() -> float:
        shutil.rmtree("built")
        return Job("build", "photos", "built").as_command().seconds

    floor = partial(peer_seconds, "floor", "photos", "built")
    build_s, floor_s = median_seconds([build, floor], FLOOR_ROUNDS)
    print(f"| `build`, the median of {FLOOR_ROUNDS} | {build_s:.2f} | | |")
    print_floor(floor_s, build_s)
    detail = Job("build", "photos", "built", match_detail=True)
    print_row(detail, "`build --match-detail`", fresh="built")
    colour = Job("build", "photos", "built", colour=True, size=512)
    print_row(colour, "`build --colour --size 512`", fresh="built")
    if smiling is None:
        print("| `build` with smiles: not measured, as no `--smiling` was given | | | |")
        return
    smiles = jpegs(smiling)
    copied([*jpegs(Path("photos")), *smiles], Path("with_smiles"))
    name = f"`build`, with {len(smiles)} smiling photographs more"
    print_row(Job("build", "with_smiles", "built"), name, fresh="built")


def whole_heads() -> None:
    print_header("London's whole heads")
    job = Job("build", "photos", "built", mask="head", colour=True, size=1024)
    build = print_row(job, "`build --mask head --colour --size 1024`", fresh="built")
    print_floor(peer_seconds("floor", "photos", "built"), build.seconds)


def rebuilds() -> None:
    study = london_study()
    photos = jpegs(Path("photos"))
    copied(photos[:-1], Path("all_but_one"))
    Job("build", "all_but_one", "smaller").as_command()
    x, y = facespace.correct(study, photos[0].stem).points["chin"]
    lower_chin = {"chin": [round(x), round(y) + CORRECTION_PX]}

    print_header("Changing London's study")
    build = Job("build", "photos", "again")
    print_row(build, "`build`, from nothing", fresh="again")
    print_row(build, "`build`, with nothing changed", fresh="again", copy_of=study)
    print_row(build, "`build`, after adding a photograph", fresh="again", copy_of="smaller")
    correct = Job("correct", "corrected", photos[0].stem, points=lower_chin)
    print_row(correct, fresh="corrected", copy_of=study)
    print_row(build, "`build`, after that correction", fresh="again", copy_of="corrected")


def session_commands(subjects: int) -> None:
    study = london_study()
    print_header(f"{subjects} simulated subjects")
    print_row(Job("simulate", "sessions", subjects=subjects), fresh="sessions", copy_of=study)
    for command in ("configure", "status", "analyse", "export", "power"):
        print_row(Job(command, "sessions"))


def photograph_heads(count: int, folder: Path) -> None:
    """Synthetic heads as JPEGs of many framings in `photos`, with `labels.csv` and one seed."""
    made = heads.make_heads(count, seed=7)
    corners = np.random.default_rng(7).integers(0, PHOTO_PX - HEAD_PX, (count, 2))
    for name in ("photos", "seeds"):
        (folder / name).mkdir(parents=True)

    def photograph(index: int) -> None:
        head = Image.fromarray(heads.render(made[index], size=HEAD_PX))
        image = Image.new("RGB", (PHOTO_PX, PHOTO_PX))
        image.paste(head, tuple(corners[index]))
        image.save(folder / "photos" / f"{made[index].name}.jpg", quality=92)

    parallel_map(photograph, range(count))
    lips = heads.project(made[0], heads.POINTS["lips"], size=HEAD_PX) + corners[0]
    (folder / "seeds" / f"{made[0].name}.tem").write_text(Template(lips).as_tem())
    rows = [f"{head.name},{head.sex}\n" for head in made]
    (folder / "labels.csv").write_text("face,sex\n" + "".join(rows))


def face_commands(count: int) -> None:
    folder = Path(f"faces{count}")
    photograph_heads(count, folder)
    with contextlib.chdir(folder):
        photos = jpegs(Path("photos"))
        copied(photos[:NEW_PHOTOGRAPHS], Path("new"))
        first, second = photos[0].stem, photos[1].stem
        print_header(f"{count:,} faces")
        build = Job("build", "photos", "study")
        print_row(build, fresh="study")
        copied(photos[:-1], Path("all_but_one"))
        Job("build", "all_but_one", "smaller").as_command()
        print_row(build, "`build`, after adding one", fresh="study", copy_of="smaller")
        for job in [
            Job("evaluate", "study"),
            Job("audit", "study"),
            Job("review", "study"),
            Job("landmarks", "study", source="seeds", out="found"),
            Job("classify", "study", labels="labels.csv"),
            Job("encode", "study", "new"),
            Job("sheets", "study"),
            Job("scores", "study"),
            Job("average", "study"),
            Job("morph", "study", first, second),
            Job("random", "study"),
            Job("caricature", "study"),
            Job("transform", "study", labels="labels.csv", towards="male"),
            Job("symmetrise", "study"),
            Job("components", "study", first),
            Job("mix", "study", second=second, morph=[50], caricature=[20]),
        ]:
            print_row(job)
        print_row(Job("new", "rating", task="rate", images="photos"), fresh="rating")


def other_commands() -> None:
    print_header("With no input")
    print_row(Job("demo", "demo"), fresh="demo")
    print_row(Job("heads", "heads", count=100, seed=1, size=256), fresh="heads")
    print_row(Job("misalignment", "turned"), fresh="turned")
    listing = measured(sys.executable, "-m", "facespace", "--help")
    print(f"| `--help` | {listing.seconds:.2f} | | {listing.megabytes:.0f} |", flush=True)


def run_part(part: str, london: Path, smiling: Path | None) -> None:
    match part:
        case "london":
            london_builds(smiling)
        case "heads":
            whole_heads()
        case "rebuild":
            rebuilds()
        case "mediapipe":
            beside_mediapipe(london)
        case "textbooks":
            beside_textbooks(london)
        case "r":
            beside_r()
        case "subjects":
            session_commands(24)
            session_commands(240)
        case "tools":
            face_commands(20)
            face_commands(100)
        case "thousand":
            face_commands(1000)
        case "other":
            other_commands()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {part:11}{about}" for part, about in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("london", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--smiling", type=Path, help="the London Set's smiling photographs")
    options = parser.parse_args()
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    london = options.london.resolve()
    smiling = options.smiling.resolve() if options.smiling else None

    with tempfile.TemporaryDirectory() as work, contextlib.chdir(work):
        copied(jpegs(london), Path("photos"))  # without their templates
        for part in dict.fromkeys(options.parts):
            start = time.perf_counter()
            run_part(part, london, smiling)
            print(f"\n(The part {part} took {time.perf_counter() - start:.0f} s.)", flush=True)


if __name__ == "__main__":
    main()
