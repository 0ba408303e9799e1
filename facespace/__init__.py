"""Vetter & Troje (1995) and Troje & Vetter (1996), from photographs to results.

Each command of the CLI is one function here. They load on first use, so that importing the
package costs nothing and needs no screen.
"""

from importlib import import_module
from typing import Any

from .errors import FacespaceError

__version__ = "1.0.0"

_HOMES = {
    "demo": "workflows",
    "fetch": "stimuli.london",
    "build": "stimuli.building",
    "audit": "stimuli.report",
    "landmarks": "stimuli.transfer",
    "open_space": "stimuli.space",
    "Face": "stimuli.face",
    "write_heads": "stimuli.heads",
    "evaluate": "stimuli.tools.evaluation",
    "classify": "stimuli.tools.classification",
    "misalignment": "stimuli.tools.turning",
    "encode": "stimuli.tools.encoding",
    "sheets": "stimuli.tools.illustrations",
    "scores": "stimuli.tools.scoring",
    "average": "stimuli.tools.morphing",
    "morph": "stimuli.tools.morphing",
    "random_faces": "stimuli.tools.morphing",
    "caricature": "stimuli.tools.transforms",
    "transform": "stimuli.tools.transforms",
    "symmetrise": "stimuli.tools.transforms",
    "explore": "stimuli.tools.explorer",
    "run": "experiment.runner",
    "check": "experiment.checkup",
    "status": "experiment.roster",
    "withdraw": "experiment.roster",
    "simulate": "experiment.simulation",
    "analyse": "analysis.report",
    "power": "analysis.planning",
    "export": "analysis.exports",
}
__all__ = ["FacespaceError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'facespace' has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
