"""What PsychoPy and pyglet get wrong on a Mac: each fault is mended, or refused with its reason.

These rest on the libraries' source, and are tested against stand-ins. None has run on a Mac.
"""

import platform
import sys
import time
from typing import Any

import numpy as np

from facespace.errors import FacespaceError

OLDEST_MACOS = 14  # the first with NSWindow.displayLink, which PsychoPy waits for at every flip
UNKNOWN_MACOS = "10.16"  # what any macOS from 11 on tells a Python that was built for an older one
NATIVE_MODE_FLAG = 0x02000000  # IOKit's kDisplayModeNativeFlag
FIRST_REFRESH_S = 5.0  # the wait for a new window's first refresh
LATER_REFRESH_S = 0.5  # and for any other: a hidden window or a sleeping screen sends none


def is_mac() -> bool:
    return sys.platform == "darwin"


def refuse_old_macos() -> None:
    version = platform.mac_ver()[0]
    is_known = version and not version.startswith(UNKNOWN_MACOS)
    if is_known and int(version.split(".")[0]) < OLDEST_MACOS:
        raise FacespaceError(
            f"PsychoPy needs macOS {OLDEST_MACOS} or later to show anything, and this is macOS "
            f"{version}. Update it, or run subjects on another computer. Making stimuli and "
            "analysing work here."
        )


def scaling_problem(display_id: int) -> str | None:
    """Why a Retina screen cannot show an image pixel for pixel, if it cannot."""
    import Quartz

    mode = Quartz.CGDisplayCopyDisplayMode(display_id)
    drawn_px = Quartz.CGDisplayModeGetPixelWidth(mode)
    is_retina = drawn_px != Quartz.CGDisplayModeGetWidth(mode)
    panel_widths_px = [
        Quartz.CGDisplayModeGetPixelWidth(each)
        for each in Quartz.CGDisplayCopyAllDisplayModes(display_id, None) or ()
        if Quartz.CGDisplayModeGetIOFlags(each) & NATIVE_MODE_FLAG
    ]
    if not is_retina or not panel_widths_px or drawn_px in panel_widths_px:
        return None
    panel_px = max(panel_widths_px)
    return (
        f"macOS draws this screen {drawn_px} pixels wide and resizes that to the panel's "
        f"{panel_px}, which blurs the faces. In System Settings > Displays, hold Option and click "
        f"a size to list the resolutions, and choose the one that is {panel_px // 2} wide."
    )


def mend_libraries() -> None:
    """Call this once, before the first window."""
    from psychopy.visual.backends.pygletbackend import PygletBackend
    from pyglet.libs.darwin.cocoapy import runtime

    keep_wrappers_fresh(runtime)
    limit_wait_for_refresh(PygletBackend)


def keep_wrappers_fresh(runtime: Any) -> None:
    """Keep pyglet 1.5.27 from taking a new Objective-C object for a dead one at its address.

    pyglet keeps a wrapper for each address, and has an observer drop it when the object dies. On
    Apple silicon the observer is told the wrong address, as its argument's type is not declared.
    A key's event then gets some dead object's methods, and the session crashes at random.
    """
    send_message, wrap = runtime.send_message, runtime.ObjCInstance.__new__

    def send_with_types(receiver: Any, selector: str, *arguments: Any, **options: Any) -> Any:
        if selector == "initWithObject:":
            options.setdefault("argtypes", [runtime.c_void_p])
        return send_message(receiver, selector, *arguments, **options)

    def wrap_with_present_class(cls: type, *arguments: Any, **options: Any) -> Any:
        """Some objects die unobserved even so. A wrapper knows only an address and a class."""
        wrapper = wrap(cls, *arguments, **options)
        if wrapper is not None:
            present_class = runtime.objc.object_getClass(wrapper.ptr)
            if present_class != wrapper.objc_class.ptr.value:
                wrapper.objc_class = runtime.ObjCClass(runtime.c_void_p(present_class))
        return wrapper

    runtime.send_message = send_with_types
    runtime.ObjCInstance.__new__ = staticmethod(wrap_with_present_class)


def limit_wait_for_refresh(backend_class: Any) -> None:
    """After a flip, PsychoPy waits for macOS to report a refresh, for ever if none comes.

    It waits only while it finds its listener, so we take that away, and wait in its place.
    """
    swap_buffers = backend_class.swapBuffers

    def swap_and_wait(backend: Any, flipThisFrame: bool = True) -> None:
        if hasattr(backend, "refreshEventHandlerMacOS"):
            backend.refresh_listener = vars(backend).pop("refreshEventHandlerMacOS")
            backend.has_refreshed = False
        swap_buffers(backend, flipThisFrame)
        if flipThisFrame and hasattr(backend, "refresh_listener"):
            _wait_for_refresh(backend)

    backend_class.swapBuffers = swap_and_wait


def _wait_for_refresh(backend: Any) -> None:
    listener = backend.refresh_listener
    deadline = time.perf_counter() + (LATER_REFRESH_S if backend.has_refreshed else FIRST_REFRESH_S)
    listener.frameLock = True  # until the listener hears of a refresh
    while listener.frameLock and time.perf_counter() < deadline:
        backend.winHandle.dispatch_events()
    if not listener.frameLock:
        backend.has_refreshed = True
    if not backend.has_refreshed:
        raise FacespaceError(
            "macOS does not report this screen's refreshes, so nothing can be shown on time. It "
            f"takes macOS {OLDEST_MACOS} or later, and a screen that is awake and not shared."
        )


def measure_frame_buffer_again(window: Any) -> None:
    """PsychoPy measures its window before it moves it, to a screen that may not be Retina."""
    handle = window.winHandle
    handle.dispatch_events()
    view = handle.context._nscontext.view()
    backing = view.convertRectToBacking_(view.bounds()).size
    width, height = int(backing.width), int(backing.height)
    if (width, height) == tuple(window.frameBufferSize):
        return
    handle.context.update_geometry()
    window.backend._frameBufferSize = np.array([width, height])
    window.useRetina = width != window.clientSize[0]
    window.viewport = window.scissor = (0, 0, width, height)
    window.resetEyeTransform()
