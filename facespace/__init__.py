"""Face stimuli from photographs, experiments that show them, and their analysis.

Each command of the CLI is one function here. `__init__.pyi` lists them. They load on first use,
so that importing the package costs nothing and needs no screen.
"""

import lazy_loader

__version__ = "3.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
