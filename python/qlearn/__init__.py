"""Q-learning, from the textbook's grid to deep networks.

`train` learns in a world, `solve` plans from a known model, `fit` learns from a log, and `load`
opens a saved run. Each returns an `Agent`. To own the loop, make an `Agent` yourself.
"""

from . import _native
from ._agent import Agent, Solution
from ._errors import Error, InputError, TrustWarning
from ._fitted import Fitted
from ._results import Assessment, Coverage, Doubt, Estimate, Progress, Result, Score
from ._verbs import fit, load, solve, train

__version__ = _native.version()
__all__ = [
    "Agent",
    "Assessment",
    "Coverage",
    "Doubt",
    "Error",
    "Estimate",
    "Fitted",
    "InputError",
    "Progress",
    "Result",
    "Score",
    "Solution",
    "TrustWarning",
    "fit",
    "load",
    "solve",
    "train",
]
