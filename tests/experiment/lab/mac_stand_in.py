"""Stand-ins for the parts of macOS that PsychoPy and pyglet call, as those libraries use them."""

import ctypes
import importlib.util
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

NATIVE = 0x02000000


def quartz(current, modes):
    """Core Graphics for one screen. A mode is its width in points and in pixels, and its flags."""
    return SimpleNamespace(
        CGDisplayCopyDisplayMode=lambda display: current,
        CGDisplayCopyAllDisplayModes=lambda display, options: modes,
        CGDisplayModeGetWidth=lambda mode: mode[0],
        CGDisplayModeGetPixelWidth=lambda mode: mode[1],
        CGDisplayModeGetIOFlags=lambda mode: mode[2],
    )


def pyglet_runtime(class_at):
    """pyglet's own bridge to Objective-C, on a runtime whose objects are `class_at` each address.

    Also returns the argument types that were declared for each message, by its selector.
    """
    objc, selectors, declared = MagicMock(), [None], {}

    def register_selector(name):
        selectors.append(name)
        return len(selectors) - 1

    def send(receiver, selector, *arguments):
        declared[selectors[selector.value]] = objc.objc_msgSend.argtypes
        return 1

    objc.sel_registerName.side_effect = register_selector
    objc.objc_msgSend.side_effect = send
    objc.objc_getClass.return_value = objc.objc_getMetaClass.return_value = 1
    objc.objc_allocateClassPair.return_value = 1
    objc.object_getClass.side_effect = lambda pointer: class_at.get(pointer.value, 1)
    objc.class_getName.side_effect = lambda pointer: b"class %d" % pointer.value

    pyglet = Path(importlib.util.find_spec("pyglet").origin).parent
    source = (pyglet / "libs/darwin/cocoapy/runtime.py").read_text("utf-8")
    types = (pyglet / "libs/darwin/cocoapy/cocoatypes.py").read_text("utf-8")
    runtime = importlib.util.module_from_spec(importlib.util.spec_from_loader("runtime", None))
    with patch.object(ctypes.cdll, "LoadLibrary", return_value=objc):
        exec(source.replace("from .cocoatypes import *", types), vars(runtime))
    return runtime, declared
