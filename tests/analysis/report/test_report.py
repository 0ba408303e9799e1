import html
import re

import pandas as pd
import pytest

from facespace import FacespaceError
from facespace.analysis.analyse import analyse
from facespace.analysis.report import figures as plots
from facespace.analysis.report.methods import methods_section
from facespace.analysis.report.notation import degrees, fraction, p_clause
from facespace.analysis.report.sentences import results_section

from ..makers import CASES, add_sessions, case, edit, results_of, saved, simulated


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
    results = analyse(saved(trials, tmp_path))
    page = results.report.read_text(encoding="utf-8")
    assert "<script>" not in page and "<b>$" not in page and "&lt;script&gt;" in page
    assert "'=1+" in results.report.with_name("subjects.csv").read_text(encoding="utf-8")
    figure = html.unescape(results.report.with_name("subject_quality.svg").read_text("utf-8"))
    assert all(name in figure for name in ("<b>$x^$", "_顔", "=1+$\\x$<script>"))


@pytest.mark.filterwarnings("error")
def test_the_first_subject_gets_a_report_even_with_only_timeouts(empty_study, trials):
    add_sessions(empty_study, trials[:36].assign(status="timeout", correct=0, rt=None))
    text = text_of(analyse(empty_study.folder))
    assert "only one group" in text and "Timeouts (36) counted as errors" in text
    assert not re.search(r"\bnan\b|\bNone\b", text)


def test_nothing_of_the_users_is_overwritten(trials, tmp_path):
    path = saved(trials, tmp_path, "subjects.csv")
    before = path.read_bytes()
    with pytest.raises(FacespaceError, match=r"would replace.*subjects\.csv"):
        analyse(path, out=tmp_path)
    with pytest.raises(FacespaceError, match=r"already holds subjects\.csv"):
        analyse(saved(trials, tmp_path), out=tmp_path)
    assert path.read_bytes() == before and len(list(tmp_path.iterdir())) == 2


def test_figure_6_shows_each_subject_and_the_interval_of_the_mean(study):
    results = results_of(study.folder)
    axis = plots.figure6(results).axes[1]
    cells = results.tables["descriptives"].query("measure == 'rt' and mode == 'TEX'")
    assert axis.lines[0].get_ydata() == pytest.approx(
        results.means["rt"].loc["TEX"].to_numpy().ravel() * 1000
    )
    bars = axis.containers[0].lines[2][0].get_segments()
    assert [bar[1, 1] for bar in bars] == pytest.approx((cells["ci_high"] * 1000).tolist())


def test_the_methods_say_what_the_sessions_recorded(study):
    for n, path in enumerate(sorted(study.folder.glob("sessions/*.json"))):
        display = {"screen_width_cm": 53.1, "distance_cm": 57 + n % 2 * 3, "refresh_hz": 59.95}
        display |= {"resolution_px": [1920, 1080], "image_px": 206, "extent_deg": 12.02}
        edit(
            path,
            display=display,
            participant={"age": 20 + n, "gender": "Female" if n < 7 else None},
            versions={"psychopy": "2026.2.5"},
            settings={"fixation_s": 0.5, "timeout_s": 4, "left_key": "f", "right_key": "j"},
            withdrawn="a private reason" if n == 11 else None,
        )
    text = " ".join(methods_section(results_of(study.folder)))
    for phrase in (
        "The data of 11 subjects",
        "aged 20 to 30 years (M = 25.0, SD = 3.3)",
        "7 female and 4 not recorded",
        "(withdrawn: 1)",
        "not completely counterbalanced",
        "3 blocks of 12 trials",
        "cross for 0.5 s",
        '"f" or "j" key',
        "within 4 s",
        "12° in width at a viewing distance of 57 to 60 cm",
        "1920 × 1080 pixels, 60 Hz",
        "PsychoPy 2026.2.5",
    ):
        assert phrase in text
    assert "private" not in text and "Vision" not in text


def test_sentences_follow_the_direction_of_the_data(tmp_path):
    trials = simulated(6, modes=("PIX", "BTH"))  # the first is the slower
    text = " ".join(results_section(results_of(saved(trials, tmp_path))))
    assert re.search(r"BTH at REC05 \(M = \d+ ms\) were faster than those to PIX at REC98", text)
    assert "slower at REC15 than REC05" in text


def test_numbers_are_in_apa_style():
    p = [p_clause(p) for p in (0.0004, 0.0123, 0.0498, 1)]
    assert p == ["p < .001", "p = .012", "p = .0498", "p > .999"]
    assert [fraction(x) for x in (-0.254, -0.001, 1)] == ["−.25", ".00", "1.00"]
    assert [degrees(df) for df in (20, 7.001)] == ["20", "7.00"]
