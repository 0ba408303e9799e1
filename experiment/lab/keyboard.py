"""Key presses with their own timestamps, clicks, and every way of asking a session to stop."""

import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf
from typing import Any

from facespace.errors import FacespaceError
from facespace.experiment.lab.timing import SteadyClock
from facespace.experiment.lab.window import Box, Window

DEAD_AFTER_S = 2.0  # from a key that the window saw, to giving up on the backend
KEYPAD = "num_"  # starts the names of the number pad's keys
# By key code, where PsychoPy has no name for a key, or calls it "lshift" too.
TRUE_NAMES = {
    "win32": {161: "rshift", 110: "num_decimal"},
    "darwin": {57: "capslock"},
}.get(sys.platform, {})
REMEDY = {
    "darwin": "Allow your terminal in System Settings > Privacy & Security > Input Monitoring, "
    "then quit the terminal and open it again.",
    "linux": "Log in with Xorg, not Wayland, and run: sudo apt install libjack-jackd2-0 libasound2",
}.get(sys.platform, "Use this computer's own keyboard, not a remote desktop.")


class Stopped(Exception):
    """Somebody asked the session to stop. The message says how."""


@dataclass(frozen=True)
class Press:
    key: str
    time: float  # by time.perf_counter
    by_mouse: bool = False  # a click on the box that stands for `key`


def _dead(cause: str) -> FacespaceError:
    return FacespaceError(
        f"The keyboard cannot be timed: {cause}. {REMEDY} If that does not help, install "
        "facespace again in a new .venv."
    )


def check_keys(keys: Collection[str]) -> None:
    """Refuse keys that could not be timed. This needs no window, and comes before `Keyboard`."""
    from psychopy.hardware import keyboard

    # Without this check PsychoPy reports a working backend, and no key ever arrives.
    if not keyboard.havePTB:
        raise _dead("the psychtoolbox library does not load")
    keyboard.keyNames.update(TRUE_NAMES)
    known = set(keyboard.keyNames.values())
    unknown = sorted(set(keys) - known)
    if unknown:
        raise FacespaceError(
            f"{unknown[0]!r} is not a key. In study.toml, choose `experiment.left_key` and "
            f"`experiment.right_key` from: {', '.join(sorted(known - {'escape', 'space'}))}."
        )


class Keyboard:
    """PsychoPy's Psychtoolbox backend, the only one that stamps a press when it happens."""

    def __init__(self, window: Window, keys: Collection[str]) -> None:
        from psychopy import logging
        from psychopy.hardware import keyboard

        try:
            if not keyboard.getKeyboards():
                raise _dead("no keyboard was found")
            self._device = keyboard.KeyboardDevice(backend="ptb", muteOutsidePsychopy=False)
        except OSError:
            raise _dead("the system refuses access to it") from None

        self._device.clearEvents()  # left from an earlier session of this process
        self._window = window
        self._clock = SteadyClock(logging.defaultClock.getTime)
        self._seen: set[tuple[int, float]] = set()
        self._presses: deque[Press] = deque()
        self._window_key_time = inf
        self._stop: str | None = None
        self.typed = ""  # characters as the keyboard's layout gives them
        self.boxes: Mapping[str, Box] = {}  # a click in one counts as a press of its key
        self._keypad_is_digits = not any(key.startswith(KEYPAD) for key in keys)
        window.handle.push_handlers(
            on_key_press=self._on_key_press,
            on_text=self._on_text,
            on_mouse_press=self._on_mouse_press,
            on_close=self._on_close,
        )

    def close(self) -> None:
        self._device.stop()

    def _on_key_press(self, symbol: int, modifiers: int) -> bool:
        from pyglet.window import key

        self._window_key_time = min(self._window_key_time, time.perf_counter())
        if symbol == key.ESCAPE and self._seen:  # works even if the backend has since died
            self._stop = "escape"
        elif symbol == key.BACKSPACE:
            self.typed = self.typed[:-1]
        elif symbol in (key.RETURN, key.NUM_ENTER):
            self.typed += "\n"
        return True

    def _on_text(self, text: str) -> None:
        self.typed += text.strip()

    def _on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        """A click has no timestamp of its own, so it is timed as it arrives: within a frame."""
        from_left = x * self._window.pixel_ratio
        from_top = self._window.size_px[1] - y * self._window.pixel_ratio
        for key, (left, top, width, height) in self.boxes.items():
            if left <= from_left < left + width and top <= from_top < top + height:
                self._presses.append(Press(key, time.perf_counter(), by_mouse=True))

    def _on_close(self) -> bool:
        self._stop = "window closed"
        return True

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        """Let Ctrl-C and the like stop a session between two steps, never inside one."""

        def handle(number: int, frame: Any) -> None:
            self._stop = "ctrl-c" if number == signal.SIGINT else signal.Signals(number).name

        names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
        numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
        in_main_thread = threading.current_thread() is threading.main_thread()
        earlier = {}
        if in_main_thread:  # no other thread may handle signals
            earlier = {number: signal.signal(number, handle) for number in numbers}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def _poll(self) -> None:
        """Ask both ways: each alone misses either held keys or very short presses.

        A press then comes twice, once as it goes down and once as it comes up.
        """
        self._window.handle.dispatch_events()
        held = self._device.getKeys(waitRelease=False)
        released = self._device.getKeys(waitRelease=True)
        names, stamps = [], []
        # Windows gives one time to presses that it collects together. The released one was first.
        for key in [*released, *held]:
            if (key.code, key.tDown) not in self._seen:
                self._seen.add((key.code, key.tDown))
                names.append(self._plain_name(key.name))
                stamps.append(key.tDown)
        presses = map(Press, names, self._clock.steady(stamps))
        self._presses.extend(sorted(presses, key=lambda press: press.time))
        if not self._seen and time.perf_counter() > self._window_key_time + DEAD_AFTER_S:
            raise _dead("keys reach the window, but not the timing library")

    def _plain_name(self, name: str) -> str:
        """The number pad's digits count as the digits above the letters."""
        digit = name.removeprefix(KEYPAD)
        return digit if self._keypad_is_digits and digit.isdecimal() else name

    def wait(self, keys: Collection[str], since: float, until: float = inf) -> Press | None:
        """The first press of one of `keys` from `since` to `until`. Raises `Stopped`.

        It returns None once `until` has passed, and later presses are left for the next call.
        """
        while True:
            is_over = time.perf_counter() >= until
            self._poll()
            while self._presses and self._presses[0].time <= until:
                press = self._presses.popleft()
                if press.key == "escape":
                    raise Stopped("escape")
                if press.key in keys and press.time >= since:
                    return press
            if self._stop:
                raise Stopped(self._stop)
            if is_over:
                return None
            self._window.frames.idle()

    def pause(self, until: float) -> None:
        """Keep the present scene up. Only a request to stop counts."""
        self.wait((), inf, until)

    def expect(self, key: str, since: float) -> Press:
        """Wait for one key, for as long as it takes."""
        press = self.wait([key], since)
        assert press is not None
        return press
