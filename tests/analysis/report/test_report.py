import html
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from facespace import Cancelled, FacespaceError, analyse
from facespace.analysis.report.paper.paper_figures import figure6

from ..makers import CASES, add_sessions, case, results_of, saved, simulated


def text_of(results):
    page = results.report.read_text(encoding="utf-8")
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


def test_the_command_prints_and_writes_afexs_anova(cli, tmp_path):
    trials = case("a_balanced").assign(ms=lambda t: t.pop("rt") * 1000)
    options = ["--column", "rt=ms", "--rt-unit", "ms", "--set", "rt_max_s=500"]
    run = cli("analyse", saved(trials, tmp_path), *options)
    assert (run.returncode, run.stderr) == (0, "")
    assert "F(3, 20) = 20.94" in run.stdout
    folder = tmp_path / "trials_report"
    expected = pd.read_csv(CASES / "a_balanced.expected.csv")
    pd.testing.assert_frame_equal(pd.read_csv(folder / "anova.csv"), expected, rtol=1e-6, atol=0)

    text = (folder / "methods_and_results.txt").read_text(encoding="utf-8")
    assert "MODE was significant, F(3, 20) = 20.94, p < .001, ηp² = .76." in text
    assert "interaction was not significant, F(4.34, 28.93) = 0.38, p = .836, ε = .72" in text
    assert "BTH at REC05" in text and "was completely counterbalanced" in text
    page = (folder / "index.html").read_text(encoding="utf-8")
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)', page))
    assert all((folder / link).exists() for link in re.findall(r'href="([^"#]+)"', page))
    assert "3488 ms" in page and "rt_max_s = 500" in page and str(tmp_path) not in page


def test_simulated_data_say_so_everywhere_until_real_ones_replace_them(empty_study, trials):
    add_sessions(empty_study, trials, "simulated")
    results = analyse(empty_study.folder)
    assert "SIMULATED DATA" in str(results) and "No person took part" in text_of(results)
    figures = list(empty_study.report.glob("*.svg"))
    assert len(figures) == 4 and (empty_study.report / "figure6.pdf").exists()
    assert all(b"SIMULATED DATA" in figure.read_bytes() for figure in figures)
    for name in results.tables.keys() - {"anova"}:
        assert pd.read_csv(empty_study.report / f"{name}.csv")["kind"].eq("simulated").all()
    stimulus = results.tables["rt_by_stimulus"].set_index(["mode", "components", "face"])
    shown = trials.query("mode == 'PIX' and components == 5 and face == 'f3'")["rt"]
    found = stimulus.loc[("PIX", 5, "f3"), ["rt", "image_error"]].tolist()
    assert found == pytest.approx([shown.mean(), 0.08])

    (empty_study.report / "errors.csv").write_text("another command's")
    add_sessions(empty_study, trials[:5])
    results = analyse(empty_study.folder)
    assert "no subject has complete data" in text_of(results)
    assert "unfinished block" in text_of(results)
    files = list(empty_study.report.iterdir())
    assert not any(b"simulated" in file.read_bytes().lower() for file in files)
    assert not any(file.suffix == ".pdf" for file in files)
    assert (empty_study.report / "errors.csv").read_text() == "another command's"


@pytest.mark.filterwarnings("error")
def test_users_text_stays_text(tmp_path):
    trials = simulated(2, modes=("<b>$x^$", "_顔"))
    trials.loc[trials["subject"] == "01", ["subject", "correct"]] = ["=1+$\\x$<script>", 0]
    results = analyse(saved(trials, tmp_path), rules={"chance": 0.5})
    page = results.report.read_text(encoding="utf-8")
    assert "<script>" not in page and "<b>$" not in page and "&lt;script&gt;" in page
    assert "'=1+" in results.report.with_name("subjects.csv").read_text(encoding="utf-8")
    figure = html.unescape(results.report.with_name("subject_quality.svg").read_text("utf-8"))
    assert all(name in figure for name in ("<b>$x^$", "_顔", "=1+$\\x$<script>"))


@pytest.mark.filterwarnings("error")
def test_the_first_subject_gets_a_report_even_with_only_timeouts(empty_study, trials):
    add_sessions(empty_study, trials[:36].assign(status="timeout", correct=0, rt=None))
    text = text_of(analyse(empty_study.folder))
    assert "too few subjects" in text and "Timeouts (36) counted as errors" in text
    assert not re.search(r"\bnan\b|\bNone\b", text)


def test_nothing_of_the_users_is_overwritten(trials, tmp_path):
    path = saved(trials, tmp_path, "subjects.csv")
    before = path.read_bytes()
    with pytest.raises(FacespaceError, match=r"would replace.*subjects\.csv"):
        analyse(path, out=tmp_path)
    with pytest.raises(FacespaceError, match=r"holds subjects\.csv"):
        analyse(saved(trials, tmp_path), out=tmp_path)
    assert path.read_bytes() == before and len(list(tmp_path.glob("[!.]*"))) == 2


def test_an_edited_text_is_kept_and_stale_files_go(tmp_path):
    table = CASES / "designs/one_way.csv"
    (tmp_path / "errors.csv").write_text("mine")
    preferences = pd.DataFrame({"subject": [1, 1, 2, 2, 3, 3], "chose": [1, 1, 0, 1, 1, 1]})
    analyse(saved(preferences, tmp_path), out=tmp_path, measure="chose")
    assert (tmp_path / "against_chance.csv").exists()
    analyse(table, out=tmp_path, between="age", measure="score")
    assert not (tmp_path / "against_chance.csv").exists()
    assert (tmp_path / "errors.csv").read_text() == "mine"

    (tmp_path / "methods_and_results.txt").write_text("my wording")
    with pytest.raises(FacespaceError, match=r"methods_and_results\.txt.*edited"):
        analyse(table, out=tmp_path, between="age", measure="score")
    assert (tmp_path / "methods_and_results.txt").read_text() == "my wording"


def test_cancelling_writes_nothing(tmp_path):
    def cancel(progress):
        if "report" in progress.step:
            raise Cancelled

    table = CASES / "designs/one_way.csv"
    with pytest.raises(Cancelled):
        analyse(table, out=tmp_path / "r", between="age", measure="score", progress=cancel)
    assert not (tmp_path / "r").exists()


@pytest.mark.filterwarnings("error")
def test_a_factor_may_have_the_name_of_a_column_of_the_report(tmp_path):
    rows = pd.read_csv(CASES / "designs/between_only.csv")
    path = saved(rows.rename(columns={"age": "order", "training": "mean"}), tmp_path)
    results = analyse(path, between=["order", "mean"], measure="score")
    assert results.anova["effect"].tolist() == ["order", "mean", "order:mean"]
    assert all(table.columns.is_unique for table in results.tables.values())
    assert set(results.tables["subjects"]["order_level"]) == set(rows["age"])


def test_figure_6_shows_each_subject_and_the_interval_of_the_mean(study):
    results = results_of(study.folder)
    axis = figure6(results).figure.axes[1]
    cells = results.tables["descriptives"].query("measure == 'rt' and mode == 'TEX'")
    assert axis.lines[0].get_ydata() == pytest.approx(
        results.means["rt"].loc["TEX"].to_numpy().ravel() * 1000
    )
    bars = axis.containers[0].lines[2][0].get_segments()
    assert [bar[1, 1] for bar in bars] == pytest.approx((cells["ci_high"] * 1000).tolist())


def test_thresholds_lead_the_report_of_a_psychometric_table(tmp_path):
    rng = np.random.default_rng(1)
    cells = product(range(4), ["male", "female"], range(0, 101, 20), range(15))
    rows = pd.DataFrame(cells, columns=["subject", "adaptor", "morph", "repeat"])
    boundary = np.where(rows["adaptor"] == "male", 60, 40)
    rows["said"] = np.where(rows["morph"] + rng.normal(0, 15, len(rows)) > boundary, "m", "f")
    options = {"within": ["adaptor", "morph"], "measure": "said", "psychometric": "morph"}
    results = analyse(saved(rows, tmp_path), **options)
    fits = pd.read_csv(results.report.with_name("psychometric.csv"))
    thresholds = fits.pivot(index="subject", columns="adaptor", values="threshold")
    expected = stats.ttest_rel(thresholds["male"], thresholds["female"])
    first = results.anova.iloc[0]
    assert (first["measure"], first["effect"]) == ("threshold", "adaptor")
    assert first["p"] == pytest.approx(expected.pvalue) and first["p"] < 0.01
    assert "The point of subjective equality varied with adaptor" in text_of(results)
    assert results.report.with_name("psychometric.svg").exists()
