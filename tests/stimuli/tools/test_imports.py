import subprocess
import sys

TWICE = """
import sys, facespace
study, out = sys.argv[1:]
for _ in range(2):  # the second time, there is a manifest to read
    facespace.average(study, out=out)
facespace.caricature, facespace.transform, facespace.mix
print(*sys.modules)
"""


def test_a_tool_without_labels_loads_no_slow_library(small_study, tmp_path):
    loaded = subprocess.check_output(
        [sys.executable, "-c", TWICE, small_study, tmp_path], text=True
    )
    assert "numpy" in loaded.split()
    assert {"pandas", "scipy", "matplotlib"}.isdisjoint(loaded.split())
