"""The audit of a folder: a tool's, by what its manifest says, or any other by its subfolders."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from facespace.errors import FacespaceError
from facespace.files.images import has_image_suffix
from facespace.files.tables import read_table
from facespace.files.text import name_key
from facespace.stimuli.audit import findings
from facespace.stimuli.audit.files import Measured, measure_files
from facespace.stimuli.audit.groups import group_verdicts, pile_verdict
from facespace.stimuli.audit.verdicts import LEVEL, SIDES, Adviser, Verdict
from facespace.stimuli.sets.manifest import Row
from facespace.study.conditions import as_number
from facespace.study.folder import Study
from facespace.study.stimulus_set import MANIFEST, is_amount_of_mix
from facespace.wording import count

# The columns that say how far a tool changed a face, and how each amount is written.
AMOUNTS = {"percent": "{:+g}%", "sd": "{:+g} SD", "components": "{:g} components"}
KINDS = ("tool", "dimension", "norm", "mode")  # and those that say in which way


def audit_folder(folder: Path, size_px: int | None) -> tuple[list[Verdict], Measured]:
    rows = _listed(folder) or _found(folder)
    if len(rows) < 2:
        raise FacespaceError(
            f"{folder} is not a study, and holds {count(len(rows), 'image')}. "
            "Name a study, or a folder with at least two images to compare."
        )
    measured = measure_files(folder, [row["file"] for row in rows], size_px)
    finishes = {row.get("finish", "") for row in rows}
    adviser = Adviser()
    if finishes != {""}:
        adviser = Adviser.for_finish(min(finishes, key=len), is_from_a_tool=True)

    compared: set[str] = set()
    verdicts = []
    for name, files, levels in _morphs(rows):
        found = findings.along_continuum(measured.steps(files), levels)
        verdicts.append(adviser.verdict(name, found, LEVEL))
        compared.update(files)
    changed_faces = [row for row in rows if row.get("face") and row["file"] not in compared]
    for name, subject, firsts, seconds in _pairs(changed_faces):
        found = findings.in_pairs(measured.steps(firsts), measured.steps(seconds), subject)
        verdicts.append(adviser.verdict(name, found, SIDES))
        compared.update(firsts, seconds)

    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        if row["file"] not in compared:
            group = row.get("group", "")
            face = name_key(Path(row["file"]).stem).replace(name_key(group), "")
            groups[group][row["file"]] = face
    ungrouped = list(groups.pop("", {}))
    if len(groups) > 1:
        verdicts += group_verdicts(groups, measured, adviser, SIDES)
    else:
        ungrouped += next(iter(groups.values()), [])
    if len(ungrouped) > 1:
        verdicts.append(pile_verdict(ungrouped, measured, adviser, is_all=not verdicts))
    elif ungrouped:
        measured.notes.append(f"There is nothing to compare {ungrouped[0]} with.")
    return verdicts, measured


def _listed(folder: Path) -> list[Row]:
    """The manifest's rows for the still pictures that are there, if facespace wrote it."""
    if not (folder / MANIFEST).is_file():
        return []
    table = read_table(folder / MANIFEST, ["file", "sha256"])
    if not {"file", "sha256"}.issubset(table.columns):
        return []
    rows = {}
    for row in table.to_dict("records"):
        path = folder / row["file"]
        is_still = has_image_suffix(path) and not path.name.endswith((".gif", "_sheet.png"))
        if is_still and path.is_file():
            rows[row["file"]] = row
    mixes = [row for row in rows.values() if row.get("tool") == "mix"]
    amounts = [column for column in table.columns if is_amount_of_mix(column)]
    varied = [column for column in amounts if len({row[column] for row in mixes}) > 1]
    if varied:
        rows |= {row["file"]: _as_one_step(row, varied) for row in mixes}
    return list(rows.values())


def _as_one_step(row: Row, varied: Sequence[str]) -> Row:
    """A picture of `mix`, described by the last of the amounts that were `varied`."""
    *others, last = varied
    step, unit = last.rsplit("_", maxsplit=1)
    held = [f"{column.replace('_', ' ')} {row[column]}" for column in others if row[column]]
    pair = [f"{row['face']} to {row.get('second')}"]
    series = ", ".join(pair + held)
    return row | {
        "tool": step,
        unit: row[last] or "0",
        "dimension": ", ".join(held),
        "series": series,
    }


def _found(folder: Path) -> list[Row]:
    """Every image in a folder, with its subfolder as its group. Studies in there are left out."""
    rows = []
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        if not has_image_suffix(path) or not path.is_file():
            continue
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in relative.parts)
        studies = (Study(folder / above).settings_file for above in relative.parents)
        if not is_hidden and not any(file.exists() for file in studies):
            rows.append({"file": relative.as_posix(), "group": "/".join(relative.parts[:-1])})
    if len({row["group"] for row in rows}) == len(rows) > 2:  # a folder for each person
        return [{"file": row["file"]} for row in rows]
    return rows


def _morphs(rows: Sequence[Row]) -> Iterator[tuple[str, list[str], list[float]]]:
    """Each continuum's name, and its files and their percentages in order."""
    series: dict[str, dict[float, str]] = defaultdict(dict)
    for row in rows:
        percent = as_number(row.get("percent") or row.get("shape_percent", ""))
        if row.get("tool") == "morph" and percent is not None:
            series[row.get("series", "")][percent] = row["file"]
    for name, file_at in series.items():
        if len(file_at) > 1:
            levels = sorted(file_at)
            yield f"Morph {name}", [file_at[level] for level in levels], levels


def _pairs(rows: Sequence[Row]) -> Iterator[tuple[str, str, list[str], list[str]]]:
    """Each amount of a change against its opposite, and against the unchanged or least changed.

    Yields the condition's name, what to call its first images, those, and the same faces' others.
    """
    unchanged: dict[str, str] = {}
    changes: dict[tuple[str, str], dict[float, dict[str, str]]] = defaultdict(dict)
    for row in rows:
        column = next((column for column in AMOUNTS if row.get(column)), "")
        amount = as_number(row.get(column, ""))
        if amount:
            file_of_face = changes[_kind(row), column].setdefault(amount, {})
            file_of_face[row["face"]] = row["file"]
        elif amount == 0 or row.get("mode") == "ORIG":
            unchanged[row["face"]] = row["file"]

    for (kind, column), files_at in changes.items():
        written = AMOUNTS[column].format
        least = min(files_at, key=abs)
        for amount in sorted(files_at):
            files = files_at[amount]
            standards = {}
            if amount > 0 and -amount in files_at:
                standards[written(-amount)] = files_at[-amount]
            if unchanged.keys() & files.keys():
                standards["unchanged"] = unchanged
            elif amount != least and -amount not in files_at:
                standards[written(least)] = files_at[least]
            for standard, others in standards.items():
                faces = [face for face in files if face in others]
                if faces:
                    yield (
                        f"{kind}, {written(amount)} against {standard}",
                        f"The face at {written(amount)}",
                        [files[face] for face in faces],
                        [others[face] for face in faces],
                    )


def _kind(row: Row) -> str:
    """Such as `caricature, average, shape only`."""
    words = [row[column] for column in KINDS if row.get(column)]
    parts = [part for part in ("shape", "texture") if as_number(row.get(f"{part}_percent", ""))]
    if len(parts) == 1:
        words.append(f"{parts[0]} only")
    return ", ".join(words)
