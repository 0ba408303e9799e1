"""The guards for macOS, against stand-ins for the system. None of this runs on a Mac's own code."""

import ctypes
import platform
import sys
from contextlib import nullcontext
from textwrap import dedent

import pytest

import facespace
from facespace import FacespaceError
from facespace.experiment.lab import mac
from facespace.study.folder import Study
from facespace.study.sessions import read_sessions

from ..outsider import make_study
from .mac_stand_in import NATIVE, pyglet_runtime, quartz

AIR_MODES = [(2560, 2560, NATIVE), (1920, 1920, 0)]
ADDRESS, STRING_CLASS, EVENT_CLASS = 4096, 7, 8

# PsychoPy's real window and its real wait for a refresh, on a Mac that it first takes for Retina.
ON_A_MAC = dedent("""
    import sys
    from types import SimpleNamespace as Object
    import facespace
    from facespace.experiment.lab import mac, screens
    from tests.experiment.lab.mac_stand_in import NATIVE, pyglet_runtime, quartz

    mac.is_mac, mac.FIRST_REFRESH_S, mac.LATER_REFRESH_S = lambda: True, 0.2, 0.01
    sys.modules["pyglet.libs.darwin.cocoapy"] = Object(runtime=pyglet_runtime({})[0])
    sys.modules["pyglet.libs.darwin"] = Object()
    screens.screen_size(1)
    import pyglet
    from psychopy.visual.backends.pygletbackend import PygletBackend
    pyglet.canvas.Screen._cg_display_id = 1

    def open_on_a_mac(backend, window, *arguments, real=PygletBackend.__init__, **options):
        real(backend, window, *arguments, **options)
        print("Opened", flush=True)
        width, height = window.clientSize
        window.useRetina, backend._frameBufferSize = True, window.clientSize * 2
        bounds = Object(size=Object(width=width, height=height))
        view = Object(bounds=lambda: bounds, convertRectToBacking_=lambda bounds: bounds)
        handle = backend.winHandle
        handle.context._nscontext = Object(view=lambda: view)
        handle.context.update_geometry = lambda: None
        listener = backend.refreshEventHandlerMacOS = Object()

        def dispatch_events(real=handle.dispatch_events):
            real()
            if refreshes and getattr(listener, "frameLock", False):
                refreshes.pop()
                listener.frameLock = False
        handle.dispatch_events = dispatch_events
    PygletBackend.__init__ = open_on_a_mac

    def attempt():
        try:
            facespace.run(sys.argv[1], "a", screen_width_cm=30, distance_cm=57)
        except facespace.FacespaceError as error:
            print("Refused with", len(pyglet.app.windows), "windows:", error, flush=True)

    refreshes = []
    sys.modules["Quartz"] = quartz((1470, 2940, 0), [(2560, 2560, NATIVE)])
    attempt()
    sys.modules["Quartz"] = quartz((800, 800, NATIVE), [(800, 800, NATIVE)])
    attempt()
    refreshes = ["refresh"] * 5  # and then none, as when the screen sleeps
    attempt()""")


@pytest.mark.parametrize("command", ["run", "check"])
def test_an_old_macos_is_refused_before_any_window(command, study, monkeypatch):
    monkeypatch.setattr(mac, "is_mac", lambda: True)
    monkeypatch.setattr(platform, "mac_ver", lambda: ("13.6.1", ("", "", ""), "arm64"))
    monkeypatch.setitem(sys.modules, "psychopy", None)  # importing it would be another error
    arguments = [study, "a"] if command == "run" else [study]
    with pytest.raises(FacespaceError, match=r"needs macOS 14 .* this is macOS 13\.6\.1"):
        getattr(facespace, command)(*arguments, screen_width_cm=30, distance_cm=57)
    assert not (study / "sessions").exists()


@pytest.mark.parametrize(
    ("version", "is_refused"),
    [("10.15.7", True), ("12.7", True), ("14.0", False), ("26.1", False), ("10.16", False)],
)
def test_only_a_macos_that_is_known_to_be_old_is_refused(version, is_refused, monkeypatch):
    monkeypatch.setattr(platform, "mac_ver", lambda: (version, ("", "", ""), "x86_64"))
    with pytest.raises(FacespaceError) if is_refused else nullcontext():
        mac.refuse_old_macos()


@pytest.mark.parametrize(
    ("current", "modes", "is_scaled"),
    [
        ((1470, 2940, 0), AIR_MODES, True),
        ((1024, 2048, 0), AIR_MODES, True),
        ((1280, 2560, 0), AIR_MODES, False),
        ((2560, 2560, NATIVE), AIR_MODES, False),
        ((1470, 2940, 0), [], False),  # the panel is not known
    ],
)
def test_a_retina_mode_that_macos_resizes_is_told_from_a_true_one(
    current, modes, is_scaled, monkeypatch
):
    monkeypatch.setitem(sys.modules, "Quartz", quartz(current, modes))
    problem = mac.scaling_problem(1)
    if is_scaled:
        assert "the one that is 1280 wide" in problem
    else:
        assert problem is None


@pytest.mark.not_on_windows("Windows has another version of pyglet than macOS")
@pytest.mark.parametrize("is_mended", [False, True])
def test_an_event_at_a_dead_objects_address_has_its_own_class(is_mended):
    class_at = {ADDRESS: STRING_CLASS}
    runtime, declared = pyglet_runtime(class_at)
    if is_mended:
        mac.keep_wrappers_fresh(runtime)
    runtime.ObjCInstance(ADDRESS).set_by_pyglet = "kept"
    class_at[ADDRESS] = EVENT_CLASS

    event = runtime.ObjCInstance(ADDRESS)
    assert event.objc_class.ptr.value == (EVENT_CLASS if is_mended else STRING_CLASS)
    assert declared[b"initWithObject:"] == [ctypes.c_void_p] * (3 if is_mended else 2)
    assert event.set_by_pyglet == "kept" and runtime.ObjCInstance(0) is None


@pytest.mark.display
@pytest.mark.not_on_windows("the stand-in for a Mac is built on Linux's window")
def test_no_flip_hangs_and_a_plain_second_screen_has_its_true_size(tmp_path, screen, pytestconfig):
    study = make_study(tmp_path / "study", faces=1, levels=[5], fixation_s=0.05)
    subject = screen()
    subject.env["PYTHONPATH"] = str(pytestconfig.rootpath)
    subject.python(ON_A_MAC, study)
    subject.begin()
    faces = subject.faces()
    subject.answer(faces.match)
    subject.read()

    scaled, opened, silent, _ = subject.output().splitlines()
    assert scaled.startswith("Refused with 0 windows: macOS draws this screen 2940 pixels wide")
    assert opened == "Opened"
    assert silent.startswith("Refused with 0 windows: macOS does not report")
    (session,) = read_sessions(Study(study))
    display = session.info.display
    assert (display.resolution_px, display.pixel_ratio) == ((800, 600), 1)
    assert display.extent_px == faces.box[2] and session.trials[0]["correct"] == "1"
