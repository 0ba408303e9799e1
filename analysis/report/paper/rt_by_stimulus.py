"""Each reconstruction's mean response time and error rate, beside its image error."""

import pandas as pd

from facespace.analysis.report.stimulus_methods import study_as_run
from facespace.analysis.trials.data import Data

STIMULUS = ["mode", "components", "face"]


def rt_by_stimulus(data: Data) -> pd.DataFrame:
    """Empty unless the study still holds the stimuli that were shown, with their errors."""
    study, trials = study_as_run(data), data.analysed
    rows = study.stimulus_set.rows if study else []
    if not rows or "error" not in rows[0] or not {*STIMULUS, "rt", "correct"} <= set(trials):
        return pd.DataFrame(columns=[*STIMULUS, "trials", "rt", "error_rate", "image_error"])
    manifest = pd.DataFrame(rows)
    image_errors = manifest[STIMULUS].assign(
        components=pd.to_numeric(manifest["components"], errors="coerce").astype("Int64"),
        image_error=pd.to_numeric(manifest["error"], errors="coerce"),
    )
    by_stimulus = trials.assign(error=1.0 - trials["correct"]).groupby(STIMULUS, as_index=False)
    table = by_stimulus.agg(trials=("rt", "size"), rt=("rt", "mean"), error_rate=("error", "mean"))
    return table.merge(image_errors.dropna(), on=STIMULUS)
