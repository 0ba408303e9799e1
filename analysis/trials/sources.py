from facespace.analysis.trials.data import Data  # noqa: F401
