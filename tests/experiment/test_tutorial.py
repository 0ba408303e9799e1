"""docs/tutorial.md, typed as it is written, with a scripted subject at the screen."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from facespace.stimuli import synthetic as heads
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

from .outsider import KILLED, configure

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text("utf-8")


@pytest.mark.display
def test_a_student_can_follow_the_tutorial(cli, screen, small_heads, tmp_path, monkeypatch):
    commands = [
        shlex.split(line) for line in re.findall(r"^facespace (.*)", TUTORIAL, re.MULTILINE)
    ]
    desk, lab = tmp_path / "desk", tmp_path / "Étude à deux" / "cabine 1"
    beyond_the_first_18 = shutil.ignore_patterns("head019*", "head02*")
    shutil.copytree(small_heads, desk / "photos", ignore=beyond_the_first_18)
    pair = [np.asarray(Image.open(small_heads / f"head02{i}.png")) for i in (0, 1)]
    Image.fromarray(np.hstack(pair)).save(desk / "photos/Zoë.PNG")
    monkeypatch.chdir(desk)

    def typed(name):
        assert commands[0][0] == name
        result = cli(*commands.pop(0))
        assert result.returncode == 0, result.stderr
        return result.stdout

    def sit(stop_at=None):
        """Answer until the end, or until all sessions together hold `stop_at` trials."""
        subject.start(*commands.pop(0))
        subject.guess(lambda: sum(len(s.trials) for s in read_sessions(Study("study"))) == stop_at)

    assert "Left out Zoë.PNG: several faces" in typed("build")
    points = np.vstack([heads.POINTS["pupils"], heads.POINTS["mouth"]])
    np.savetxt("photos/Zoë.tem", heads.project(heads.make_heads(20, 5)[19], points), "%d")
    assert "from 19 faces" in typed("build")

    configure(desk / "study", faces_per_block=3, levels=[5], fixation_s=0.1)
    shutil.move(desk / "study", lab / "study")
    monkeypatch.chdir(lab)
    subject = screen()
    sit()
    subject.output()
    (pilot,) = read_sessions(Study("study"), "pilot")
    assert f"at {pilot.info.display.image_px} px" in typed("audit")

    sit(stop_at=1)
    subject.process.kill()
    subject.output(KILLED)
    sit()
    subject.output()
    sit(stop_at=4)
    subject.press("escape")
    subject.process.wait(60)

    typed("withdraw")
    assert re.search(r"done .* 001\n.*withdrawn .* 002", typed("status"), re.DOTALL)
    assert "1 real subject" in typed("analyse")
    typed("export")
    assert not commands
    exported = (lab / "study/export/trials.csv").read_text("utf-8-sig").splitlines()[1:]
    assert [row.split(",")[0] for row in exported] == ["001"] * 3
