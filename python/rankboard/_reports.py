"""What the engine makes of a logdir: its runs, what went wrong, and which variant won."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from ._arguments import Names, Path, exact_names, flags, logdir_argument, patterns
from ._engine import output_of
from ._pandas import import_pandas

if TYPE_CHECKING:
    import pandas


def runs(
    logdir: Path,
    metrics: str | Iterable[str] | None = None,
    *,
    statistic: Literal["last", "min", "max"] = "last",
    runs: Names | None = None,
    exclude_runs: Names | None = None,
    tags: Names | None = None,
    exclude_tags: Names | None = None,
    max_memory: str | None = None,
    cache: Path | bool = True,
) -> pandas.DataFrame:
    """The page's Runs table: a row for each run or job, with its results, hyperparameters and times.

    `metrics` are the tags to sum up by `statistic`. By default they are those that the page would show.
    """
    frames = import_pandas("runs")
    filters = patterns(runs=runs, exclude_runs=exclude_runs, tags=tags, exclude_tags=exclude_tags)
    options = flags(**filters, statistic=statistic, max_memory=max_memory, cache=cache)
    named = [metrics] if isinstance(metrics, str) else exact_names("metrics", [] if metrics is None else metrics)
    options += [f"--metric={tag}" for tag in named]
    with output_of(["python-runs", *options, *logdir_argument(logdir)]) as output:
        columns = json.load(output)
    table: pandas.DataFrame = frames.DataFrame(
        {title: frames.Series(cells, dtype=float if is_float else None) for title, cells, is_float in columns}
    )
    return table


def check(
    logdir: Path,
    *,
    group_by: str | None = None,
    runs: Names | None = None,
    exclude_runs: Names | None = None,
    tags: Names | None = None,
    exclude_tags: Names | None = None,
    max_memory: str | None = None,
    cache: Path | bool = True,
) -> dict[str, Any]:
    """What `rankboard check --json` prints: `groups`, `findings`, `notes` and `jobs`. A finding raises nothing."""
    filters = patterns(runs=runs, exclude_runs=exclude_runs, tags=tags, exclude_tags=exclude_tags)
    options = flags(**filters, group_by=group_by, max_memory=max_memory, cache=cache)
    with output_of(["check", "--json", *options, *logdir_argument(logdir)], statuses=(0, 1)) as output:
        report: dict[str, Any] = json.load(output)
    return report


def compare(
    logdir: Path,
    metric: str | None = None,
    *,
    baseline: str | None = None,
    at: Literal["last", "best", "min", "max", "common"] = "last",
    unfinished: bool = False,
    runs: Names | None = None,
    exclude_runs: Names | None = None,
    tags: Names | None = None,
    exclude_tags: Names | None = None,
    max_memory: str | None = None,
    cache: Path | bool = True,
) -> dict[str, Any]:
    """What `rankboard compare --json` prints: each variant's mean of `metric`, and how it differs from the baseline."""
    filters = patterns(runs=runs, exclude_runs=exclude_runs, tags=tags, exclude_tags=exclude_tags)
    choices = flags(metric=metric, baseline=baseline, at=at, unfinished=unfinished)
    options = flags(**filters, max_memory=max_memory, cache=cache)
    with output_of(["compare", "--json", *choices, *options, *logdir_argument(logdir)]) as output:
        comparison: dict[str, Any] = json.load(output)
    return comparison
