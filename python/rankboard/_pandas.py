"""pandas is optional, and slow to import."""

from types import ModuleType


def import_pandas(function: str) -> ModuleType:
    try:
        import pandas
    except ImportError as error:
        raise ImportError(
            f"rankboard.{function}() returns a DataFrame, so it needs pandas: pip install pandas. "
            "rankboard.series() gives the points without it."
        ) from error
    module: ModuleType = pandas
    return module
