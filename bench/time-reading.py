"""Reads a logdir's scalars into a DataFrame in one of two ways, and prints its rows and the seconds that it took."""

import os
import sys
import time

import pandas
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rankboard


def with_event_accumulator(logdir):
    rows = []
    for run in sorted(os.listdir(logdir)):
        events = EventAccumulator(os.path.join(logdir, run), size_guidance={"scalars": 0}).Reload()
        for tag in events.Tags()["scalars"]:
            rows += ((run, point.wall_time, tag, point.step, point.value) for point in events.Scalars(tag))
    return pandas.DataFrame(rows, columns=["run", "wall_time", "name", "step", "value"])


way, logdir = sys.argv[1:]
start = time.perf_counter()
table = {"rankboard": rankboard.read, "tensorboard": with_event_accumulator}[way](logdir)
print(len(table), time.perf_counter() - start)
