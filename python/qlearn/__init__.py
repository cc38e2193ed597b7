"""Q-learning, from the textbook's grid to deep networks.

`train` learns in a world, `solve` plans from a known model, and `load` opens a saved run. Each
returns an `Agent`. To own the loop, make an `Agent` yourself.
"""

from . import _native
from ._agent import Agent, Solution, load
from ._errors import Error, InputError, TrustWarning
from ._results import Doubt, Progress, Result, Score
from ._verbs import solve, train

__version__ = _native.version()
__all__ = [
    "Agent",
    "Doubt",
    "Error",
    "InputError",
    "Progress",
    "Result",
    "Score",
    "Solution",
    "TrustWarning",
    "load",
    "solve",
    "train",
]
