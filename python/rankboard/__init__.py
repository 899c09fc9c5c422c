"""Read, check and show TensorBoard event files.

Each function starts Rankboard's engine, which comes inside this package. No log is parsed in Python.
"""

from ._engine import RankboardError, RankboardWarning
from ._magic import load_ipython_extension as load_ipython_extension
from ._notebook import show
from ._points import Series, read, series
from ._reports import check, compare, runs
from ._servers import stop

__all__ = ["RankboardError", "RankboardWarning", "Series", "check", "compare", "read", "runs", "series", "show", "stop"]
