"""The studies that the app is timed on. Each is built once, and kept."""

import shutil
from pathlib import Path

from speed import photograph_heads

import facespace

SIZE_PX = 512


def built_study(folder: Path, faces: int, subjects: int) -> Path:
    """A study of synthetic heads in colour, with simulated subjects. Beside it are its `photos`."""
    folder = folder.resolve() / f"{faces}-faces"
    study = folder / "study"
    if not (study / "report").exists():
        shutil.rmtree(folder, ignore_errors=True)  # what an interrupted run has left
        photograph_heads(faces, folder)
        facespace.build(folder / "photos", study, size=SIZE_PX, colour=True)
        facespace.simulate(study, subjects=subjects)
        facespace.analyse(study, data="simulated")
    return study
