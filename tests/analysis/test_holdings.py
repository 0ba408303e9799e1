import shutil
from pathlib import Path

import facespace
from facespace.analysis.holdings import holdings

from ..experiment.scripted import sit

RELEASED = Path(__file__).parents[1] / "core" / "study" / "format1_midway.zip"


def test_an_older_studys_report_is_found_and_is_current_only_until_its_data_change(tmp_path):
    shutil.unpack_archive(RELEASED, tmp_path)
    held = holdings(tmp_path)
    assert held["real"].report == tmp_path / "report"
    assert held["simulated"].report is None and not held["real"].is_report_current

    facespace.configure(tmp_path, {"rt_max_s": 30})
    assert facespace.status(tmp_path).problems == []
    facespace.analyse(tmp_path)
    facespace.export(tmp_path)
    held = holdings(tmp_path)
    assert held["real"].is_report_current and held["real"].export == tmp_path / "export"
    sit(tmp_path, "new", facespace.status(tmp_path).next_slot, trials=1)
    assert not holdings(tmp_path)["real"].is_report_current
