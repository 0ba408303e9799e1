import re
import shutil
from contextlib import ExitStack

import pytest

from facespace import FacespaceError, status, withdraw

from ..outsider import configure
from ..scripted import open_log, sit


def test_status_shows_each_state_and_the_open_slots(study, cli):
    sit(study, "007", 1)
    sit(study, "Zoë", 2, trials=4)
    sit(study, "x", 3, trials=1)
    assert cli("withdraw", study, "--subject", "X", "--reason", "fell ill").returncode == 0
    lines = cli("status", study).stdout.splitlines()
    assert re.fullmatch(r"1 .* done +9/9 .* 007", lines[1])
    assert re.fullmatch(r"2 .* partial +4/9 .* Zoë", lines[2])
    assert re.fullmatch(r"3 .* withdrawn +1/9 .* x \(fell ill\)", lines[3])
    assert [int(line.split()[0]) for line in lines if line.endswith("open")] == [*range(3, 25)]
    assert any("next subject gets slot 3" in line for line in lines)


def test_sessions_copied_together_have_their_clashes_named(study, tmp_path):
    other = shutil.copytree(study, tmp_path / "booth 2")
    sit(study, "a", 1)
    sit(study, "b", 2).unlink()
    configure(other, fixation_s=0.5)
    sit(other, "A", 3)
    sit(other, "c", 1)
    shutil.copytree(other / "sessions", study / "sessions", dirs_exist_ok=True)
    ids, slots, designs, orphan = status(study).problems
    assert "a_00000001" in ids and "A_00000003" in ids and "same subject ID" in ids
    assert "a_00000001 and c_00000001 have the same slot" in slots
    assert "c_00000001 (fingerprint" in designs and "b_00000002.csv has no .json" in orphan
    with pytest.raises(FacespaceError, match="2 sessions have the ID"):
        withdraw(study, "a", "twice")
    assert withdraw(study, "A_00000003", "twice").session.info.slot == 3


def test_status_tells_a_running_session_from_a_stopped_one(study):
    running = sit(study, "a", 1, trials=2)
    sit(study, "b", 2, trials=2)
    with ExitStack() as stack:
        open_log(running, stack)
        states = [place.state for place in status(study).places]
    assert states[:3] == ["running", "partial", "open"]
    assert status(study).running == []
