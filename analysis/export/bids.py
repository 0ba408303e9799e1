"""A behavioural data set in the Brain Imaging Data Structure (BIDS)."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from facespace import __version__, papers
from facespace.analysis.export import descriptions
from facespace.analysis.export.descriptions import Description, describe
from facespace.analysis.trials.data import Data
from facespace.errors import FacespaceError
from facespace.files.records import escape
from facespace.files.text import read_text
from facespace.files.writer import Draft
from facespace.progress import with_progress

FOLDER = "bids"
DESCRIPTION = f"{FOLDER}/dataset_description.json"
PARTICIPANTS = f"{FOLDER}/participants.tsv"
README = f"{FOLDER}/README"
BIDS_VERSION = "1.10.0"
SIGNATURE = "Written by facespace export"
MARK = re.compile(r" \((simulated|pilot) data\)")
MAX_AGE = 89  # BIDS caps age, as a higher one could identify a person
PERSONAL: dict[str, Description] = {
    "age": {"Description": f"Age, capped at {MAX_AGE}", "Units": "year"},
    "gender": {"Description": "Gender, as the subject reported it"},
    "vision": {"Description": "Vision, as the subject reported it"},
}
# BIDS gives these names a meaning of its own, which a lab's column of that name need not have.
TAKEN_IN_TRIALS = ("onset", "duration", "response_time", "stim_file", "HED")
TAKEN_IN_PARTICIPANTS = (
    *("participant_id", "sex", "handedness", "species", "strain", "strain_rrid", "HED"),
    *PERSONAL,
)


def write(draft: Draft, data: Data, table: pd.DataFrame) -> None:
    """Add the data set of `table`, which has every trial, to the draft of an export.

    What the lab has added to the description and the README is kept.
    """
    labels = _labels(table["subject"].unique().tolist())
    _write_trials(draft, data, table, labels)
    _write_participants(draft, data, table, labels)
    draft.update(DESCRIPTION, lambda: _json(_data_set_description(draft.folder, data)))
    draft.update(README, lambda: _readme(draft.folder, data))


def _labels(subjects: list[str]) -> dict[str, str]:
    """The IDs themselves if BIDS allows them all; otherwise numbers."""
    if all(re.fullmatch("[A-Za-z0-9]{1,32}", subject) for subject in subjects):
        return {subject: f"sub-{subject}" for subject in subjects}
    return {subject: f"sub-{number:03d}" for number, subject in enumerate(subjects, 1)}


def _write_trials(draft: Draft, data: Data, table: pd.DataFrame, labels: Mapping[str, str]) -> None:
    trials = table.drop(columns="subject")
    if "pause_s" in trials:  # the raw record has every RT, and the status says which are pauses
        trials = trials.assign(rt=trials["rt"].fillna(trials["pause_s"])).drop(columns="pause_s")
    standard = {"rt": "response_time"}
    if data.study:
        standard["onset"] = "stimulus_onset"
        if descriptions.is_the_papers(data):
            standard["file"] = "stimulus"
    names = _free_names(trials, TAKEN_IN_TRIALS, "_value", standard)

    task = descriptions.task_of(data)
    header = "\t".join(names.values())
    subjects = _lines(trials).groupby(table["subject"], sort=False)
    for subject, lines in with_progress(subjects, "Writing subjects", len(labels)):
        label = labels[subject]
        file = f"{FOLDER}/{label}/beh/{label}_task-{task.label}_beh.tsv"
        draft.write(file, "\n".join([header, *lines.tolist(), ""]))

    described = " ".join([task.description, *descriptions.design_in_words(data.design)])
    sidecar: dict[str, Any] = {"TaskName": task.label, "TaskDescription": described}
    instructions = [info.instructions for info in data.sessions.values() if info.instructions]
    if instructions:
        sidecar["Instructions"] = instructions[0]
    sidecar |= {name: describe(column, data) for column, name in names.items()}
    draft.write(f"{FOLDER}/task-{task.label}_beh.json", _json(sidecar))


def _write_participants(
    draft: Draft, data: Data, table: pd.DataFrame, labels: Mapping[str, str]
) -> None:
    columns = ["subject", *(factor.name for factor in data.design.between), "kind"]
    people = table.filter(items=columns).groupby("subject", sort=False).first().reset_index()
    names = _free_names(people, TAKEN_IN_PARTICIPANTS, "_group", {})
    sidecar = {name: describe(column, data) for column, name in names.items()}
    people = people.rename(columns=names)
    people.insert(0, "participant_id", people["subject"].map(labels))
    if data.sessions:
        details = pd.DataFrame(data.sessions[s].participant.model_dump() for s in people["subject"])
        details["age"] = details["age"].astype("Int64").clip(upper=MAX_AGE)
        details = details[list(PERSONAL)].dropna(axis="columns", how="all")
        people = people.join(details)
        sidecar |= {name: PERSONAL[name] for name in details}
    draft.write(PARTICIPANTS, "\n".join(["\t".join(people), *_lines(people), ""]))
    draft.write(f"{FOLDER}/participants.json", _json(sidecar))


def _free_names(
    columns: Iterable[str], taken: Iterable[str], suffix: str, standard: Mapping[str, str]
) -> dict[str, str]:
    """Each column's name in BIDS: its `standard` one, or its own, with `suffix` if taken."""
    used = {*taken, *standard.values()}
    names = {}
    for column in columns:
        name = re.sub(r"\W+", "_", column)
        while name in used:
            name += suffix
        used.add(name)
        names[column] = standard.get(column, name)
    return names


def _cell(value: Any) -> str:
    """A value as BIDS has it: never empty, and with no tab or line break inside."""
    text = " ".join(str(escape(value)).split()) or "n/a"
    if '"' in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _lines(table: pd.DataFrame) -> pd.Series:
    """Each row as a line of TSV."""
    columns = []
    for _, column in table.items():
        values = column.astype(object).where(column.notna(), "").tolist()
        cells = {value: _cell(value) for value in set(values)}
        columns.append([cells[value] for value in values])
    return pd.Series(map("\t".join, zip(*columns, strict=True)), table.index, dtype=object)


def _json(document: Mapping[str, Any]) -> str:
    return json.dumps(document, indent=2, ensure_ascii=False)


def earlier_description(folder: Path) -> dict[str, Any]:
    """The description of the data set in an export's folder. It is empty if there is none."""
    path = folder / DESCRIPTION
    try:
        return dict(json.loads(read_text(path))) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise FacespaceError(f"{path} is not valid JSON: {error}. Correct it.") from None


def _title(earlier: str, data: Data) -> str:
    """The data set's title, which is the `earlier` one if the lab wrote that, and its mark."""
    title = MARK.sub("", earlier)
    ours = [task.title for task in (descriptions.PAPER_TASK, *descriptions.TASKS.values())]
    if title in ("", *ours):
        title = descriptions.task_of(data).title
    return f"{title} ({data.kind} data)" if data.mark else title


def _data_set_description(folder: Path, data: Data) -> dict[str, Any]:
    earlier = earlier_description(folder)
    generated_by = [
        {"Name": "facespace", "Version": __version__, "Description": SIGNATURE},
        *(step for step in _as_list(earlier.get("GeneratedBy")) if SIGNATURE not in str(step)),
    ]
    description = earlier | {
        "Name": _title(str(earlier.get("Name", "")), data),
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": generated_by,
    }
    references = _as_list(earlier.get("ReferencesAndLinks"))
    if descriptions.is_the_papers(data) and papers.CITATION_1996 not in references:
        description["ReferencesAndLinks"] = [*references, papers.CITATION_1996]
    return description


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _readme(folder: Path, data: Data) -> str:
    """A title, and below it text that is written once and is then the lab's to edit.

    That text says nothing that a later export could make untrue.
    """
    path = folder / README
    if not path.exists():
        return (
            f"{_title('', data)}.\n\n"
            "The JSON file whose name starts with task- describes the task and each column. "
            "Trials with a reason in the excluded column are not analysed. "
            "The images are not included.\n"
        )
    first_line, line_end, rest = read_text(path).partition("\n")
    title = first_line.rstrip(".\r")
    return first_line.replace(title, _title(title, data), 1) + line_end + rest
