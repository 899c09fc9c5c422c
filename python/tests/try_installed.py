"""Serves, reads and checks a logdir with the installed package and the standard library alone, on any system."""

import json
import os
import subprocess
import sys
import sysconfig
from urllib.parse import urlencode, urljoin
from urllib.request import ProxyHandler, build_opener

import rankboard

logdir = sys.argv[1]
command = os.path.join(sysconfig.get_path("scripts"), "rankboard")
opener = build_opener(ProxyHandler({}))

points = sum(len(each.value) for each in rankboard.series(logdir))

checked = subprocess.run([command, "check", "--json", logdir], stdout=subprocess.PIPE, check=False)
report = rankboard.check(logdir)
assert report["findings"] == json.loads(checked.stdout)["findings"]
assert checked.returncode == (1 if report["findings"] else 0)

with subprocess.Popen([command, logdir, "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
    try:
        url = server.stdout.readline().strip()
        assert b"<title>Rankboard" in opener.open(url).read()
        scalars = urljoin(url, "data/plugin/scalars/")
        served = sum(
            len(json.load(opener.open(f"{scalars}scalars?{urlencode({'run': run, 'tag': tag})}")))
            for run, tags in json.load(opener.open(f"{scalars}tags")).items()
            for tag in tags
        )
    finally:
        server.terminate()

assert served == points > 0, (served, points)
print(f"Served, read and checked {points} points.")
