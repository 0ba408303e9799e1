import os

import pandas as pd
import pytest

import facespace


def test_the_demo_runs_with_no_screen(cli, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    result = cli("demo", cwd=tmp_path, env=environment)
    study = tmp_path / "data/demo"
    assert result.returncode == 0, result.stderr
    assert len(list(study.glob("stimuli/*/*.png"))) == 1300
    assert (study / "synthetic_heads.csv").read_text().count("female") == 50
    assert len(list(study.glob("simulated/*.csv"))) == 24
    assert "No person took part" in (study / "report/index.html").read_text("utf-8")
    assert b"SIMULATED DATA" in (study / "report/figure6.svg").read_bytes()
    assert "These are simulated subjects" in result.stdout
    assert "index.html" in result.stdout
    assert result.stdout.count("2/4 Building the stimuli") == 1
    assert result.stdout.endswith("--subject me --pilot\n")

    # What docs/report.md says of the demo
    means = pd.read_csv(study / "report/descriptives.csv").query("measure == 'rt'")
    rt = means.pivot(index="components", columns="mode", values="mean")
    assert all(rt[mode].is_monotonic_increasing for mode in rt)
    assert rt.mean().idxmin() == "PIX"
    assert rt.loc[5, "BTH"] < rt.loc[98, "PIX"]


def test_the_demo_leaves_another_study_alone(small_study):
    with pytest.raises(facespace.FacespaceError, match="study of other faces"):
        facespace.demo(small_study)
