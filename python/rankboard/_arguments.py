"""Python's values as the commands' arguments."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import Union

from ._engine import warn

Path = Union[str, "os.PathLike[str]"]
#: A regular expression that may match anywhere in a name, or several exact names.
Names = Union[str, Iterable[str]]


def flags(**options: object) -> list[str]:
    """`max_memory="8GB", wide=True, cache=False` as `--max-memory=8GB --wide --no-cache`. None is left out."""
    found = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if value is False and name == "cache":
            found.append("--no-cache")
        elif isinstance(value, bool):
            found += [f"--{flag}"] if value and name != "cache" else []
        elif value is not None:
            found.append(f"--{flag}={os.fspath(value) if isinstance(value, os.PathLike) else value}")
    return found


def exact_names(what: str, names: Iterable[str]) -> list[str]:
    listed = list(names) if isinstance(names, Iterable) else [names]
    if not all(isinstance(name, str) for name in listed):
        raise TypeError(f"{what} takes a string or a list of strings, not {names!r}.")
    return listed


def patterns(**filters: Names | None) -> dict[str, str]:
    """The filters that are given, each as one regular expression."""
    found = {}
    for what, names in filters.items():
        if isinstance(names, str):
            found[what] = names
        elif names is not None:
            listed = exact_names(what, names)
            if what.endswith("runs"):
                _warn_of_joined(listed)
            if listed:
                found[what] = f"^(?:{'|'.join(map(re.escape, listed))})$"
            elif not what.startswith("exclude"):
                raise ValueError(f"{what} is an empty list, which leaves nothing. Give None for all.")
    return found


def _warn_of_joined(names: list[str]) -> None:
    """The Runs table calls a job `gpu_*` and a resumed run `version_0 → version_1`. A filter knows neither name."""
    cure = "which a filter does not match. Give its Folders from rankboard.runs()."
    warn([f"“{name}” looks like a job or a resumed run, {cure}" for name in names if "*" in name or " → " in name])


def logdir_argument(logdir: Path) -> list[str]:
    """It goes last, and cannot pass for a flag."""
    text = os.fsdecode(logdir)
    if not text.strip():
        raise ValueError("The logdir is empty. Give '.' for the current folder.")
    return ["--", text]
