"""A behavioural data set in the Brain Imaging Data Structure (BIDS)."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from facespace import __version__, papers
from facespace.analysis.export.output import holds
from facespace.analysis.trials.sources import Data
from facespace.errors import FacespaceError
from facespace.files.records import escape
from facespace.files.text import read_text

TASK = "matchtosample"
DESCRIPTION = "dataset_description.json"
SIGNATURE = "Written by facespace export"
MAX_AGE = 89  # BIDS caps age, as a higher one could identify a person
RENAMED = {"rt": "response_time", "file": "stimulus", "onset": "stimulus_onset"}
COLUMNS: dict[str, dict[str, Any]] = {
    "mode": {
        "Description": "Reconstruction of texture (TEX), shape (SHP), both (BTH) or pixels (PIX)"
    },
    "components": {"Description": "Number of principal components in the reconstruction"},
    "block": {"Description": "Block number"},
    "trial": {"Description": "Trial number"},
    "face": {"Description": "Name of the face"},
    "correct": {"Description": "1 if the identical image was chosen, else 0"},
    "response_time": {"Description": "From stimulus onset to the key press", "Units": "s"},
    "status": {"Description": "ok, practice, timeout, or repeated after an interruption"},
    "correct_side": {"Description": "Side of the identical image"},
    "key": {"Description": "The key that was pressed"},
    "stimulus": {"Description": "File of the reconstruction, in the study's stimuli folder"},
    "stimulus_onset": {"Description": "Time of stimulus onset in the session", "Units": "s"},
    "fixation_s": {"Description": "Measured duration of the fixation cross", "Units": "s"},
    "kind": {"Description": "Whether the subject is real, simulated or a pilot"},
    "excluded": {"Description": "Why the trial is not analysed; n/a if it is"},
}
PARTICIPANTS: dict[str, dict[str, Any]] = {
    "subject": {"Description": "The subject's ID in the study"},
    "mode": COLUMNS["mode"],
    "kind": COLUMNS["kind"],
    "age": {"Description": f"Age, capped at {MAX_AGE}", "Units": "year"},
    "gender": {"Description": "Gender, as the subject reported it"},
    "vision": {"Description": "Vision, as the subject reported it"},
}


def write(folder: Path, data: Data, columns: list[str], earlier: Path) -> set[str]:
    """Write `columns` of every subject's trials, analysed or not, and return the subjects' labels.

    What the lab added to the description and README of an `earlier` data set is kept.
    """
    kind = ["kind"] * bool(data.kind)
    trials = data.trials[[*columns, *kind, "excluded"]].rename(columns=RENAMED)
    cells = _cells(trials.drop(columns="subject"))
    subjects = cells.groupby(trials["subject"], sort=False)
    labels = _labels(list(trials["subject"].unique()))
    for subject, rows in subjects:
        label = labels[subject]
        _write_tsv(folder / label / "beh" / f"{label}_task-{TASK}_beh.tsv", rows)

    people = trials.drop_duplicates("subject")[["subject", "mode", *kind]].reset_index(drop=True)
    people.insert(0, "participant_id", people["subject"].map(labels))
    if data.sessions:
        details = pd.DataFrame(data.sessions[s].participant.model_dump() for s in people["subject"])
        details["age"] = details["age"].astype("Int64").clip(upper=MAX_AGE)
        people = people.join(details[["age", "gender", "vision"]].dropna(axis=1, how="all"))
    _write_tsv(folder / "participants.tsv", _cells(people))

    name = "Discriminating faces from their reconstructions"
    name += f" ({data.kind} data)" if data.mark else ""
    description = (
        "A target face is shown above the same image and a reconstruction of it. "
        "The subject chooses the identical image."
    )
    task = {"TaskName": TASK, "TaskDescription": description}
    if instructions := next((i.instructions for i in data.sessions.values() if i.instructions), ""):
        task["Instructions"] = instructions
    documents: dict[str, dict[str, Any]] = {
        DESCRIPTION: {
            **_earlier_description(earlier / DESCRIPTION),
            "Name": name,
            "BIDSVersion": "1.10.0",
            "DatasetType": "raw",
            "GeneratedBy": [
                {"Name": "facespace", "Version": __version__, "Description": SIGNATURE}
            ],
            "ReferencesAndLinks": [papers.CITATION_1996],
        },
        "participants.json": {name: PARTICIPANTS[name] for name in people.columns[1:]},
        f"task-{TASK}_beh.json": task | {name: COLUMNS[name] for name in cells},
    }
    for file, document in documents.items():
        (folder / file).write_bytes(json.dumps(document, indent=2, ensure_ascii=False).encode())
    title = f"{name}."
    if not holds(earlier / "README", title):
        (folder / "README").write_bytes(
            f"{title}\n\n{description} The kind of reconstruction (mode) varies between subjects, "
            "and the number of components within subjects. Trials with a reason in the excluded "
            "column are not analysed. The face images are not included.\n\n"
            f"{papers.CITATION_1996}\n".encode()
        )
    return set(labels.values())


def remove_other_subjects(folder: Path, labels: set[str]) -> None:
    """Remove what an earlier export wrote for subjects who have since withdrawn."""
    kept = {label.casefold() for label in labels}  # as Windows and macOS compare names
    for file in list(folder.glob(f"sub-*/beh/*_task-{TASK}_beh.tsv")):
        if file.parents[1].name.casefold() not in kept:
            file.unlink()
            with suppress(OSError):  # they stay if the lab keeps other files in them
                file.parent.rmdir()
                file.parents[1].rmdir()


def _earlier_description(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(path))) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise FacespaceError(f"{path} is not valid JSON: {error}. Correct it.") from None


def _labels(subjects: list[str]) -> dict[str, str]:
    """The IDs themselves if BIDS allows them all; otherwise numbers."""
    if all(re.fullmatch("[A-Za-z0-9]{1,32}", subject) for subject in subjects):
        return {subject: f"sub-{subject}" for subject in subjects}
    return {subject: f"sub-{number:03d}" for number, subject in enumerate(subjects, 1)}


def _cell(value: Any) -> str:
    text = " ".join(str(escape(value)).split()) or "n/a"
    return '"{}"'.format(text.replace('"', '""')) if '"' in text else text


def _cells(table: pd.DataFrame) -> pd.DataFrame:
    """The table as BIDS has it: no empty cell, and no tab or line break inside one."""
    columns = table.astype(object).where(table.notna(), "").items()
    return pd.DataFrame({n: c.map({v: _cell(v) for v in c.unique()}) for n, c in columns})


def _write_tsv(path: Path, cells: pd.DataFrame) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [list(cells), *cells.to_numpy().tolist()]
    path.write_bytes("".join("\t".join(row) + "\n" for row in rows).encode())
