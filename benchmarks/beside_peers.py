"""facespace beside other ways to do its jobs. These are parts of speed.py, which runs them."""

import gzip
import shutil
import subprocess
import sys
import venv
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median

import numpy as np
from accuracy import EARS, HAIRLINE, INNER, JAW, SEED_EVERY, landmark_errors, scored
from jobs import Job, measured
from scipy.interpolate import RBFInterpolator

from facespace.stimuli.photos.templates import read_template
from facespace.stimuli.space import frame

HERE = Path(__file__).resolve().parent
R_CASES = HERE.parent / "tests" / "analysis" / "cases"
R_ROUNDS = 5
BUILD_ROUNDS = 3
IRIS_CENTRES = [468, 473]  # of MediaPipe's mesh
SPLINE_SMOOTHING = 10  # of 0, 10 and 1,000, the best for MediaPipe on London


def _python_with(name: str, *requirements: str) -> str:
    """The Python of a peer's own environment."""
    venv.create(name, with_pip=True)
    python = f"{name}/bin/python"
    subprocess.check_call([python, "-m", "pip", "install", "--quiet", *requirements])
    return python


def peer_seconds(way: str, photos: Path | str, study: str, python: str = sys.executable) -> float:
    """What one of the ways in peers.py takes for a study's stimuli."""
    return float(measured(python, HERE / "peers.py", way, photos, f"{study}/stimuli").output)


def _spline(source: np.ndarray, target: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`points` carried from one mesh to another by a thin-plate spline."""
    to_frame = frame.similarity(source[IRIS_CENTRES], frame.PUPILS)
    spline = RBFInterpolator(frame.apply(to_frame, source), target, smoothing=SPLINE_SMOOTHING)
    return spline(frame.apply(to_frame, points))


def mesh_errors(meshes: Mapping[str, np.ndarray], photos: Sequence[Path]) -> np.ndarray:
    """The measure and seeds of `landmark_errors`, with templates carried by MediaPipe's meshes."""
    true = {photo: read_template(photo.with_suffix(".tem")).points for photo in photos}
    aligned = []
    for mesh in meshes.values():
        aligned.append(frame.apply(frame.similarity(mesh[IRIS_CENTRES], frame.PUPILS), mesh))
    reference = np.mean(aligned, axis=0)
    seeds = [_spline(meshes[seed.stem], reference, true[seed]) for seed in photos[::SEED_EVERY]]

    errors = []
    for photo in scored(photos):
        found = _spline(reference, meshes[photo.stem], np.mean(seeds, axis=0))
        pupil_distance = np.linalg.norm(true[photo][0] - true[photo][1])
        errors.append(100 * np.linalg.norm(found - true[photo], axis=1) / pupil_distance)
    return np.array(errors)


def median_seconds(ways: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """The ways take turns, so that a busy moment does not fall on one alone."""
    times = [[way() for way in ways] for _ in range(rounds)]
    return [median(of_one_way) for of_one_way in zip(*times, strict=True)]


def beside_mediapipe(london: Path) -> None:
    """Both build the folder `photos`, and both are scored against London's templates."""
    python = _python_with("mediapipe", "mediapipe==0.10.21")

    def build() -> float:
        shutil.rmtree("ours", ignore_errors=True)
        return Job("build", "photos", "ours").as_command().seconds

    def script() -> float:
        shutil.rmtree("theirs", ignore_errors=True)
        command = [python, HERE / "mediapipe_peer.py", "photos", "theirs"]
        # numpy's own threads can slow its many small products tenfold. `build` stops them too.
        return measured("env", "OPENBLAS_NUM_THREADS=1", *command).seconds

    seconds = median_seconds([build, script], BUILD_ROUNDS)
    photos = sorted(london.glob("[!.]*.jpg"))
    our_errors = landmark_errors(Path("ours"), photos, Path("scoring"))
    their_errors = mesh_errors(np.load("theirs/meshes.npz"), photos)

    print("\n| From photographs to stimuli | Seconds | Inner | Jaw | Ears | Hairline |")
    print("|---|--:|--:|--:|--:|--:|")
    names = ["`facespace build`", "MediaPipe 0.10.21 with OpenCV"]
    for name, taken, errors in zip(names, seconds, [our_errors, their_errors], strict=True):
        scores = [f"{errors[:, part].mean():.2f}" for part in (INNER, JAW, EARS, HAIRLINE)]
        print(f"| {name} | {taken:.1f} | {' | '.join(scores)} |", flush=True)


def beside_textbooks(london: Path) -> None:
    """Peers that are given the templates, and whose times are extrapolated from a few faces."""
    menpo_python = _python_with("menpo", "menpo==0.11.1", "opencv-python-headless")
    shutil.rmtree("ours", ignore_errors=True)
    build_s = Job("build", "photos", "ours").as_command().seconds
    print("\n| Way | Seconds | Over `build` |\n|---|--:|--:|")
    print(f"| `facespace build` | {build_s:.1f} | 1 |", flush=True)
    for name, way, python in [
        ("menpo 0.11.1", "menpo", menpo_python),
        ("scikit-image's TV-L1 flow, and an SVD a fold", "textbook", sys.executable),
    ]:
        seconds = peer_seconds(way, london, "ours", python)
        print(f"| {name} | {seconds:.0f} | {seconds / build_s:.0f} |", flush=True)


def beside_r() -> None:
    """`analyse` with its report, and afex's bare ANOVA, on the paper's design of 7,200 trials."""
    folder = Path("table")
    folder.mkdir(exist_ok=True)
    table = folder / "trials.csv"
    table.write_bytes(gzip.decompress((R_CASES / "a_balanced.csv.gz").read_bytes()))

    def analyse() -> float:
        return Job("analyse", str(table), out="report").as_command().seconds

    def afex() -> float:
        return measured("Rscript", R_CASES / "oracle.R", folder).seconds

    ours, theirs = median_seconds([analyse, afex], R_ROUNDS)
    print(f"\n`analyse` with its report: {ours:.2f} s. R's afex: {theirs:.2f} s.", end=" ")
    print(f"Ratio: {ours / theirs:.2f}.", flush=True)
