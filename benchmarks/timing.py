"""Timing and crash safety of `facespace run`, as another process sees them.

    python benchmarks/timing.py
    python benchmarks/timing.py --app

It needs Linux with Xvfb, a quiet machine, and about ten minutes. A subject who sees only the
screen and presses real keys sits the paper's session and each of the five tasks. Then a session,
and a pair of staircases, are killed at random moments and resumed.
With --app it measures only RT error, with the app closed and with it open in Chromium, in about
three minutes. The exit code is 1 if a target is missed.

Xvfb has no vertical sync, so this measures the software, not a monitor or a keyboard.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from facespace.experiment.tasks import TASKS

sys.path.insert(0, str(Path(__file__).parents[1]))  # the subject is that of the tests
from timing_app import beside_the_app
from timing_common import Result
from timing_kills import killed_paper_session, killed_staircases
from timing_rt import full_session, own_task

from tests.experiment.outsider import outsider


def measure(options: argparse.Namespace, home: Path) -> list[Result]:
    screen = tuple(options.screen)
    if options.app:
        with outsider(home, screen) as subject:
            return beside_the_app(subject, home / "app")
    results = []
    if options.faces:
        with outsider(home, screen) as subject:
            results += full_session(subject, home / "timed", options.faces)
    if options.trials:
        for task in TASKS:
            with outsider(home, screen) as subject:
                results += own_task(subject, home / task, task, options.trials)
    if options.kills:
        with outsider(home) as subject:
            results += killed_paper_session(subject, home / "killed", options.kills)
            results += killed_staircases(subject, home / "stairs", options.kills // 2)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=int, default=100, help="in each timed block; 0 skips")
    parser.add_argument("--trials", type=int, default=60, help="of each own task; 0 skips")
    parser.add_argument("--kills", type=int, default=50, help="0 skips")
    parser.add_argument("--screen", type=int, nargs=2, default=(1920, 1080), metavar="PX")
    parser.add_argument("--app", action="store_true", help="only compare the app open and closed")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        results = measure(options, Path(home))
    for result in results:
        print(f"{result.measure:<52}{'ok' if result.is_met else 'MISSED':<8}{result.value}")
    sys.exit(0 if all(result.is_met for result in results) else 1)


if __name__ == "__main__":
    main()
