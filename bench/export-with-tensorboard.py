"""Writes a logdir's scalars as CSV, the way it is done with TensorBoard's own Python reader."""

import csv
import os
import sys

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

logdir, out = sys.argv[1:]
with open(out, "w", newline="") as file:
    table = csv.writer(file)
    table.writerow(["run", "wall_time", "name", "step", "value"])
    for run in sorted(os.listdir(logdir)):
        events = EventAccumulator(os.path.join(logdir, run), size_guidance={"scalars": 0}).Reload()
        for tag in events.Tags()["scalars"]:
            table.writerows((run, point.wall_time, tag, point.step, point.value) for point in events.Scalars(tag))
