"""Simulated trials, as tables and as a study's session files."""

import json
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import facespace
from facespace.analysis.report.results import Results
from facespace.analysis.trials.cells import cell_means
from facespace.analysis.trials.loading import load
from facespace.files.records import csv_text
from facespace.study import settings
from facespace.study.conditions import IMAGE_COLUMNS
from facespace.study.folder import Study
from facespace.study.paper import MODES
from facespace.study.sessions import FOLDERS, SessionInfo

CASES = Path(__file__).with_name("cases")
LEVELS = (5, 15, 98)
FACES = 12
MORPHS = (-50, -25, 0, 25, 50)
TRIAL_COLUMNS = (  # of a log of format 1
    *("subject", "mode", "components", "block", "trial", "face", "correct", "rt", "status"),
    *("correct_side", "key", "file", "onset", "fixation_s", "kind"),
)


def case(name):
    return pd.read_csv(CASES / f"{name}.csv.gz", dtype={"subject": str})


def simulated(per_group=3, modes=MODES, levels=LEVELS, seed=0):
    """The paper's design. Each mode is faster than the one before, and each level slower."""
    rng = np.random.default_rng(seed)
    orders = list(permutations(levels))
    rows = []
    for n in range(per_group * len(modes)):
        turn, group = divmod(n, len(modes))
        subject = {"subject": f"{n + 1:02}", "mode": modes[group]}
        usual_rt = rng.lognormal(0, 0.1) * (len(modes) - group) / 2
        for block, level in enumerate(orders[turn % len(orders)], 1):
            errors = rng.integers(0, 3)
            for trial, face in enumerate(rng.permutation(FACES), 1):
                rt = round(usual_rt * level**0.2 * rng.lognormal(0, 0.2), 4)
                shown = {"components": level, "block": block, "trial": trial, "face": f"f{face}"}
                rows.append(subject | shown | {"correct": int(face >= errors), "rt": rt})
    return pd.DataFrame(rows)


def saved(trials, folder, name="trials.csv", **options):
    trials.to_csv(folder / name, index=False, **options)
    return folder / name


def write_records(path, columns, rows):
    cells = [[row.get(column) for column in columns] for row in rows]
    path.write_bytes(csv_text([columns, *cells]).encode())


def results_of(source, **options):
    """The statistics without the report, which is slower."""
    return Results.of(load(source, **options), Path("index.html"))


def one(trials, subject, name=None):
    """One subject's trials, perhaps under another name."""
    return trials[trials["subject"] == subject].assign(subject=name or subject)


def subjects(data):
    return set(data.analysed["subject"])


def reasons(data):
    """The number of trials left out, by subject and reason."""
    return {(row.subject, row.reason): row.trials for row in data.exclusions}


def means_of(data):
    return cell_means(data.analysed, data.design)


def assert_equals_r(found, expected):
    """The tables agree to six digits, in the columns that R wrote."""
    found = found[list(expected)].reset_index(drop=True)
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, rtol=1e-6, atol=0)


def make_own_study(folder, task, subjects=4, **options):
    """A lab's own study of 3 faces at 5 morph levels, with simulated subjects."""
    folder.mkdir()
    rows = []
    for face, morph, age in product(range(3), MORPHS, ("young", "old")):
        file = f"{face}_{morph}.png"
        Image.new("L", (8, 8), 100 + face + morph).save(folder / file)
        images = dict(zip(IMAGE_COLUMNS[task], (file, "0_0.png"), strict=False))
        if len(images) == 1 or morph != 0:  # a pair needs two different images
            rows.append(images | {"face": f"f{face}", "morph": morph, "age": age})
    conditions = saved(pd.DataFrame(rows), folder, "conditions.csv")
    facespace.new(folder / "study", task, conditions=conditions, **options)
    facespace.simulate(folder / "study", subjects=subjects)
    return folder / "study"


def make_study(folder):
    """The paper's design, with a manifest but no images."""
    study = Study(folder)
    study.stimuli.mkdir(parents=True)
    study.settings_file.write_bytes(settings.load(study.settings_file)[1].encode())
    rows = [
        {"face": f"f{n}", "mode": mode, "components": k, "file": "a.png", "sha256": "0"}
        | {"error": (n + 1) / k / 10}
        for n in range(FACES)
        for mode in MODES
        for k in LEVELS
    ]
    write_records(study.manifest_file, list(rows[0]), rows)
    return study


def add_sessions(study, trials, kind="real", booth="a", **changes):
    """Write each subject's pair of files, and return the last JSON's path."""
    folder = study.folder / FOLDERS[kind]
    folder.mkdir(exist_ok=True)
    for subject, rows in trials.groupby("subject"):
        number = len(list(folder.glob("*.json"))) + 1
        levels_done = rows.query("block > 0")["components"].unique().tolist()
        info = {
            "subject": subject,
            "kind": kind,
            "slot": number,
            "mode": rows["mode"].iloc[0],
            "order": levels_done + [level for level in LEVELS if level not in levels_done],
            "trials_per_block": FACES,
            "fingerprint": study.fingerprint,
            "seed": 1,
            "settings": study.settings.experiment.model_dump(mode="json"),
            "started": f"2026-01-01T{number // 60:02}:{number % 60:02}:00+00:00",
        }
        path = folder / f"{number:03}_{booth}.json"
        path.write_text(SessionInfo(**info | changes).model_dump_json(), encoding="utf-8")
        logged = [{"status": "ok", "kind": kind} | row for row in rows.to_dict("records")]
        write_records(path.with_suffix(".csv"), TRIAL_COLUMNS, logged)
    return path


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), encoding="utf-8")
