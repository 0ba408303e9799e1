"""A subject in another process, who sees only an Xvfb screen and presses real keys.

It knows nothing of the schedule: it finds the three faces in a screenshot, and compares them.
The benchmark uses it too.
"""

import hashlib
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from PIL import Image

from facespace.files.records import csv_text
from facespace.study import settings
from facespace.study.paper import MANIFEST_COLUMNS, MODES

PATIENCE_S = 90
FASTEST_ANSWER_S = 0.05  # nobody answers within the flip itself
KILLED = 1 if sys.platform == "win32" else -9  # the exit code


def make_study(folder, faces=3, levels=(5, 15, 98), size=64, colour=False, stimuli=None, **task):
    """A study of random blotches that fill their squares and are nowhere black or white."""
    (folder / "stimuli").mkdir(parents=True)
    configure(folder, stimuli=stimuli, **task)
    rng = np.random.default_rng(0)
    rows = []
    for face in range(faces):
        original = rng.integers(70, 190, (8, 8, 3) if colour else (8, 8))
        for mode, k in [("ORIG", None), *((mode, k) for mode in MODES for k in levels)]:
            values = original + (rng.normal(0, 25 / k**0.5, original.shape) if k else 0)
            image = Image.fromarray(values.clip(40, 220).astype(np.uint8))
            path = folder / "stimuli" / f"{face:03}_{mode}_{k}.png"
            image.resize((size, size), Image.Resampling.BILINEAR).save(path, compress_level=1)
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
            rows.append((f"{face:03}", mode, k, path.name, digest))
    (folder / "stimuli" / "manifest.csv").write_bytes(csv_text([MANIFEST_COLUMNS, *rows]).encode())
    return folder


def configure(folder, stimuli=None, **task):
    text = settings.load(folder / "study.toml", experiment=task, stimuli=stimuli)[1]
    (folder / "study.toml").write_bytes(text.encode())


@dataclass
class Faces:
    """The three squares of a trial, as they are on the screen."""

    target: np.ndarray
    left: np.ndarray
    right: np.ndarray
    box: tuple[int, int, int, int]  # left, top, width, height

    @property
    def match(self):
        """The side that is identical to the target, pixel for pixel."""
        (side,) = [s for s in ("left", "right") if np.array_equal(getattr(self, s), self.target)]
        return side

    @property
    def other(self):
        return "right" if self.match == "left" else "left"


def _ink_box(shot):
    """Which pixels differ from the background, and their left, top, width and height."""
    ink = (shot != shot[0, 0]).any(axis=2)
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not len(rows):
        return ink, 0, 0, 0, 0
    return ink, columns[0], rows[0], columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1


def find_faces(shot):
    """The faces, if the screen holds three equal squares and nothing else."""
    ink, x, y, width, height = _ink_box(shot)
    size = int(ink[y].sum())
    if size < 30 or abs(ink.sum() - 3 * size**2) > size:
        return None
    top, low = np.flatnonzero(ink[y])[0], y + height - size
    corners = [(top, y), (x, low), (x + width - size, low)]
    squares = [shot[row : row + size, column : column + size] for column, row in corners]
    return Faces(*squares, (x, y, width, height))


def is_text(shot):
    """Wider than the cross, and not the faces."""
    _, _, _, width, _ = _ink_box(shot)
    return width > 40 and not find_faces(shot)


class Outsider:
    def __init__(self, number, size, home):
        from Xlib.display import Display

        self.size, self.x = size, Display(f":{number}")
        self.root = self.x.screen().root
        self.env = os.environ | {"DISPLAY": f":{number}", "HOME": str(home)}
        self.env["XDG_CONFIG_HOME"] = str(home / "config")
        self.processes = []

    def start(self, *arguments, prelude=""):
        """Start a facespace command on this screen, after the Python code in `prelude`."""
        return self.python(f"{prelude}\nfrom facespace.cli import main\nmain()", *arguments)

    def python(self, code, *arguments):
        self.process = subprocess.Popen(
            [sys.executable, "-c", code, *map(str, arguments)],
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.processes.append(self.process)
        return self.process

    def end_processes(self):
        for process in self.processes:
            process.kill()
            process.wait()
            process.stdout.close()

    def output(self, code=0):
        """What the command printed, once it has ended with this exit code."""
        text = self.process.communicate(timeout=PATIENCE_S)[0]
        assert self.process.returncode == code and "Traceback" not in text, text
        self.until(lambda shot: not shot.any())
        return text

    def shot(self, x=0, y=0, size=None):
        from Xlib import X

        width, height = size or self.size
        data = self.root.get_image(int(x), int(y), width, height, X.ZPixmap, 0xFFFFFFFF).data
        data = data.encode() if isinstance(data, str) else data
        bgra = np.frombuffer(data, np.uint8).reshape(height, width, 4)
        return bgra[..., 2::-1]  # as RGB

    def until(self, test):
        """The first true value of `test` on a screenshot that holds still."""
        deadline = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            ended = self.process.poll() is not None
            shot = self.shot()
            if (found := test(shot)) and np.array_equal(shot, self.shot()):
                self.last = shot
                return found
            if ended and not shot.any():
                raise AssertionError(f"It ended early:\n{self.process.communicate()[0]}")
            time.sleep(0.01)
        raise AssertionError("The awaited screen never came.")

    def key(self, name, down):
        from Xlib import XK, X
        from Xlib.ext import xtest

        symbol = XK.string_to_keysym(name) or XK.string_to_keysym(name.capitalize())
        xtest.fake_input(
            self.x, X.KeyPress if down else X.KeyRelease, self.x.keysym_to_keycode(symbol)
        )

    def press(self, *names):
        """Presses as short as can be: down and up in one message to the X server."""
        for name in names:
            self.key(name, True)
            self.key(name, False)
        self.x.sync()

    def click(self, x, y):
        from Xlib import X
        from Xlib.ext import xtest

        xtest.fake_input(self.x, X.MotionNotify, x=int(x), y=int(y))
        xtest.fake_input(self.x, X.ButtonPress, 1)
        xtest.fake_input(self.x, X.ButtonRelease, 1)
        self.x.sync()

    def read(self, key="space"):
        """Wait for a text, and press `key` until it goes. Returns the screenshot."""
        self.until(is_text)
        page, deadline = self.last, time.monotonic() + PATIENCE_S
        while np.array_equal(self.shot(), page):
            assert time.monotonic() < deadline, "The text never went."
            self.press(key)
            for _ in range(30):
                time.sleep(0.01)
                if not np.array_equal(self.shot(), page):
                    break
        return page

    def begin(self, left="left", right="right"):
        """The instructions, the two keys, and the screen before the first trial."""
        return [self.read(key) for key in ("space", left, right, "space")]

    def guess(self, enough=lambda: False):
        """Press every key in turn, without looking, until the command ends or has had `enough`."""
        deadline = time.monotonic() + PATIENCE_S
        for key in cycle(("space", "left", "right")):
            if self.process.poll() is not None or enough():
                return
            assert time.monotonic() < deadline, "The session never ended."
            self.press(key)
            time.sleep(0.15)

    def faces(self):
        found = self.until(find_faces)
        time.sleep(FASTEST_ANSWER_S)
        return found

    def answer(self, *keys):
        """Press once, and wait until the faces have gone."""
        seen = self.last
        self.press(*keys)
        self.until(lambda shot: not np.array_equal(shot, seen))


@contextmanager
def outsider(home, size=(800, 600), *server_options):
    """An Xvfb of its own, without a window manager, and a subject in front of it."""
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp"]
    command += ["-screen", "0", f"{size[0]}x{size[1]}x24", *server_options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        subject = None
        try:
            subject = Outsider(int(server.stdout.readline()), size, home)
            yield subject
        finally:
            if subject:
                subject.end_processes()
            server.terminate()
