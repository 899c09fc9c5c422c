"""Scalar points. They arrive as raw columns, in the form that `src/engine/export/raw-columns.ts` describes."""

from __future__ import annotations

import json
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any

from ._arguments import Names, Path, flags, logdir_argument, patterns
from ._engine import output_of
from ._pandas import import_pandas

if TYPE_CHECKING:
    import pandas


@dataclass(repr=False)
class Series:
    """One tag of one run. Point i is `(wall_time[i], step[i], value[i])`."""

    run: str
    rank: int | None
    name: str
    wall_time: array[float]
    step: array[int]
    value: array[float]

    def __repr__(self) -> str:
        return f"<Series {self.name!r} of {self.run!r}, {len(self.step)} points>"


def read(
    logdir: Path,
    *,
    runs: Names | None = None,
    exclude_runs: Names | None = None,
    tags: Names | None = None,
    exclude_tags: Names | None = None,
    rank: int | str | Iterable[int] | None = None,
    latest: bool = False,
    wide: bool = False,
    max_memory: str | None = None,
    cache: Path | bool = True,
) -> pandas.DataFrame:
    """Every scalar point, with the columns `run, rank, wall_time, name, step, value`.

    A filter is a regular expression, or a list of exact names. `latest` leaves out what a restart took back, and `wide`
    gives a row for each run and step, with a column for each tag.
    """
    frames = import_pandas("read")
    filters = patterns(runs=runs, exclude_runs=exclude_runs, tags=tags, exclude_tags=exclude_tags)
    options = flags(**filters, rank=_ranks(rank), latest=latest, wide=wide, max_memory=max_memory, cache=cache)
    with output_of(["python-points", *options, *logdir_argument(logdir)], marks_its_end=True) as output:
        columns = [_Column(each) for each in json.loads(output.readline())["columns"]]
        for rows, cells in _blocks(output):
            for column, cell in zip(columns, cells):
                column.add(rows, cell)
    table: pandas.DataFrame = frames.DataFrame({column.name: column.finish() for column in columns}, copy=False)
    return table


def series(
    logdir: Path,
    *,
    runs: Names | None = None,
    exclude_runs: Names | None = None,
    tags: Names | None = None,
    exclude_tags: Names | None = None,
    rank: int | str | Iterable[int] | None = None,
    latest: bool = False,
    max_memory: str | None = None,
    cache: Path | bool = True,
) -> list[Series]:
    """The points that `read` gives, as a `Series` for each run and tag. It needs no other package."""
    filters = patterns(runs=runs, exclude_runs=exclude_runs, tags=tags, exclude_tags=exclude_tags)
    options = flags(**filters, rank=_ranks(rank), latest=latest, max_memory=max_memory, cache=cache)
    found: list[Series] = []
    with output_of(["python-points", *options, *logdir_argument(logdir)], marks_its_end=True) as output:
        json.loads(output.readline())
        for _, (run, its_rank, wall_time, name, step, value) in _blocks(output):
            if not found or (found[-1].run, found[-1].name) != (run, name):
                found.append(Series(run, its_rank, name, array("d"), array("q"), array("d")))
            found[-1].wall_time.frombytes(wall_time)
            found[-1].step.frombytes(step)
            found[-1].value.frombytes(value)
    return found


def _ranks(rank: int | str | Iterable[int] | None) -> str | None:
    if rank is None or isinstance(rank, str):
        return rank
    return ",".join(map(str, rank)) if isinstance(rank, Iterable) else str(rank)


def _blocks(output: IO[bytes]) -> Iterator[tuple[int, list[Any]]]:
    """Each block's rows and cells. A cell is what all its rows hold, or the bytes of their numbers."""

    def numbers(rows: int) -> bytes:
        data = output.read(8 * rows)
        if len(data) < 8 * rows:
            raise EOFError
        return data

    while block := json.loads(output.readline()):
        rows, cells = block
        yield rows, [numbers(rows) if cell == [] else cell for cell in cells]


class _Column:
    """Gathers a column. Names and ranks repeat for long stretches, and are kept once for each."""

    def __init__(self, description: dict[str, Any]) -> None:
        self.name: str = description["name"]
        self.type: str = description["type"]
        self.repeats = self.type == "text" or self.name == "rank"
        self.numbers = bytearray()
        self.cells: list[Any] = []
        self.lengths: list[int] = []

    def add(self, rows: int, cell: Any) -> None:
        if self.repeats:
            self.cells.append(cell)
            self.lengths.append(rows)
        else:
            self.numbers += array("d", [float("nan")]) * rows if cell is None else cell

    def finish(self) -> Any:
        import numpy
        import pandas

        if not self.repeats:
            return numpy.frombuffer(self.numbers, "<i8" if self.type == "integer" else "<f8")
        lengths = numpy.array(self.lengths, "intp")
        if self.type == "integer":
            return pandas.array(self.cells, dtype="Int64").repeat(lengths)
        return pandas.Categorical(self.cells, categories=list(dict.fromkeys(self.cells))).repeat(lengths)
