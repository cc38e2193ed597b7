"""Q-learning, from the textbook's grid to deep networks.

`train` learns in a world, `solve` plans from a known model, `fit` learns from a log, and `load`
opens a saved run. Each returns an `Agent`. To own the loop, make an `Agent` yourself.
`train(seeds=N)` and `sweep` make many runs.
"""

from . import _native
from ._agent import Agent, Solution
from ._compare import Comparison
from ._errors import Error, InputError, TrustWarning
from ._fitted import Fitted
from ._many import Seeds, Sweep
from ._results import Assessment, Coverage, Doubt, Estimate, Progress, Result, Score
from ._verbs import fit, load, report, solve, sweep, train

__version__ = _native.version()
__all__ = [
    "Agent",
    "Assessment",
    "Comparison",
    "Coverage",
    "Doubt",
    "Error",
    "Estimate",
    "Fitted",
    "InputError",
    "Progress",
    "Result",
    "Score",
    "Seeds",
    "Solution",
    "Sweep",
    "TrustWarning",
    "fit",
    "load",
    "report",
    "solve",
    "sweep",
    "train",
]
