"""Reads every exported table in a folder with pandas, and prints each series' figures as JSON."""

import json
import pathlib
import sys

import numpy
import pandas
import pyarrow.parquet


def read(path):
    """Nullable types, so that an empty cell and NaN stay apart."""
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pandas(types_mapper=pandas.ArrowDtype)
    return pandas.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])


def series_in(table, is_wide):
    for run, rows in table.groupby("run"):
        if is_wide:
            for name in table.columns[4:]:
                yield run, name, rows[rows[name].notna()], name
        else:
            for name, points in rows.groupby(rows["name"].fillna("")):
                yield run, name, points, "value"


def figures(run, name, points, column):
    steps = [int(step) for step in points["step"]]
    values = numpy.array([float(value) for value in points[column]])
    finite = values[numpy.isfinite(values)].tolist()
    rank = points["rank"].iloc[0]
    return {
        "run": run,
        "name": name,
        "rank": None if pandas.isna(rank) else int(rank),
        "points": len(steps),
        "minStep": min(steps),
        "maxStep": max(steps),
        "nonFinite": len(steps) - len(finite),
        "min": min(finite, default=None),
        "max": max(finite, default=None),
        "sum": sum(finite),
    }


result = {}
for path in pathlib.Path(sys.argv[1]).iterdir():
    found = series_in(read(path), ".wide." in path.name)
    result[path.name] = [figures(*series) for series in found if len(series[2]) > 0]
print(json.dumps(result))
