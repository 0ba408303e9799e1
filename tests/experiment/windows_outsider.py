"""The outside subject on Windows, who presses keys through the system's own input queue.

Wine does not bring OpenGL drawing to its screen. So the session's process reads back each frame
that it flips, into a file that both processes map, and that file is the subject's screen.
"""

import ctypes
import os
from contextlib import contextmanager

import numpy as np

from .outsider import Outsider

KEY_CODES = {"space": 0x20, "escape": 0x1B, "Shift_L": 0xA0, "Shift_R": 0xA1, "KP_5": 0x65}
ARROW_CODES = {"left": 0x25, "up": 0x26, "right": 0x27}
KEYPAD_SCAN_CODES = {"KP_5": 0x4C}  # Wine cannot look these up
EXTENDED_KEY, KEY_UP = 1, 2
MOUSE_DOWN, MOUSE_UP = 2, 4

MIRROR = """
import numpy
from facespace.experiment.lab.window import Window
mirror = numpy.load({path!r}, mmap_mode="r+")
def mirrored_flip(window, flip=Window._flip):
    frame = numpy.asarray(window._win._getFrame(buffer="back"))
    flip_time = flip(window)
    mirror[: frame.shape[0], : frame.shape[1]] = frame
    return flip_time
Window._flip = mirrored_flip
"""


class WindowsOutsider(Outsider):
    def __init__(self, home):
        self.system = ctypes.windll.user32
        self.system.SetProcessDPIAware()
        self.size = (self.system.GetSystemMetrics(0), self.system.GetSystemMetrics(1))
        self.env = os.environ | {"APPDATA": str(home), "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(home)}
        self.processes = []
        self.mirror_file = str(home / "screen.npy")
        shape = (self.size[1], self.size[0], 3)
        self.mirror = np.lib.format.open_memmap(self.mirror_file, "w+", np.uint8, shape)

    def python(self, code, *arguments):
        self.mirror[:] = 0
        return super().python(MIRROR.format(path=self.mirror_file) + code, *arguments)

    def shot(self):
        has_ended = self.process.poll() is not None
        return np.zeros(self.mirror.shape, np.uint8) if has_ended else np.array(self.mirror)

    def key(self, name, down):
        code = KEY_CODES.get(name) or ARROW_CODES.get(name) or ord(name.upper())
        flags = (EXTENDED_KEY if name in ARROW_CODES else 0) | (0 if down else KEY_UP)
        scan_code = KEYPAD_SCAN_CODES.get(name) or self.system.MapVirtualKeyW(code, 0)
        self.system.keybd_event(code, scan_code, flags, 0)

    def press(self, *names):
        for name in names:
            self.key(name, True)
            self.key(name, False)

    def click(self, x, y):
        self.system.SetCursorPos(int(x), int(y))
        self.system.mouse_event(MOUSE_DOWN, 0, 0, 0, 0)
        self.system.mouse_event(MOUSE_UP, 0, 0, 0, 0)


@contextmanager
def windows_outsider(home):
    subject = WindowsOutsider(home)
    try:
        yield subject
    finally:
        subject.end_processes()
