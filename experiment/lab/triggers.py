"""Marking each onset for an EEG amplifier, with a byte on a serial port."""

from collections.abc import Iterator
from contextlib import contextmanager

import serial
from serial.tools.list_ports import comports

from facespace.errors import FacespaceError
from facespace.study.settings.experiment import ExperimentSettings
from facespace.wording import some

WRITE_TIMEOUT_S = 0.5


class Triggers:
    """With no `port`, nothing is sent."""

    def __init__(self, port: serial.Serial | None = None, needs_reset: bool = False) -> None:
        self._port = port
        self._needs_reset = needs_reset

    def send(self, byte: int | None) -> None:
        if self._port is None or byte is None:
            return
        try:
            self._port.write(bytes([byte]))
        except serial.SerialException as error:
            raise FacespaceError(
                f"A trigger could not be sent to {self._port.name} ({error}). The trials so far "
                "are safe. Check the cable, then run this subject again with `resume=True`."
            ) from None

    def reset(self) -> None:
        if self._needs_reset:
            self.send(0)


@contextmanager
def open_triggers(name: str | None, settings: ExperimentSettings) -> Iterator[Triggers]:
    if name is None:
        raise FacespaceError(
            "The conditions have triggers, but no serial port is named. Give `trigger_port`, or "
            f"set it once in study.toml. {_ports_found()}"
        )
    try:
        port = serial.Serial(name, settings.trigger_baud, write_timeout=WRITE_TIMEOUT_S)
    except (serial.SerialException, ValueError) as error:
        raise FacespaceError(
            f"The serial port {name} cannot be opened ({error}). Plug the trigger box in, close "
            f"programs that use it, or name another `trigger_port`. {_ports_found()}"
        ) from None
    with port:
        yield Triggers(port, settings.trigger_reset)


def _ports_found() -> str:
    return f"This computer has: {some(port.device for port in comports()) or 'none'}."
