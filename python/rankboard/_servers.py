"""The servers behind a notebook's frames. Cells that show the same logs share one."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Sequence

from ._engine import Engine, RankboardError, warn

# Other users of the machine can reach a port, so there is always a token. With it, any host name is safe to answer to,
# and Jupyter's proxy passes on one that a kernel cannot know.
USUAL_FLAGS = ["--port=0", "--token", "--allow-host=*"]
#: The names of the variables that say how to reach a host, and as whom.
OF_A_HOST = re.compile(
    r"^(AWS|S3|GOOGLE|CLOUDSDK|STORAGE|HF|HUGGING_FACE|GH|GITHUB|RANKBOARD)_|_(PROXY|CA_CERTS)$", re.IGNORECASE
)

_servers: dict[tuple[str, ...], tuple[Engine, str]] = {}
_lock = threading.Lock()


def url_of(logdirs: Sequence[str], flags: Sequence[str], run_filters: Sequence[str]) -> str:
    """The URL that a server for these printed. One is started unless it is running.

    A new server begins by reading the runs that `run_filters` leave. It reads others when a page asks for them.
    """
    places = [each if "://" in each else os.path.abspath(os.path.expanduser(each)) for each in logdirs]
    # A flag may hold a relative path.
    key = (*places, *([os.getcwd(), *flags] if flags else []))
    # A server keeps the variables that it started with, and would never see credentials that a later cell sets.
    if any("://" in place for place in places):
        key += tuple(sorted(f"{name}={value}" for name, value in os.environ.items() if OF_A_HOST.search(name)))
    with _lock:
        if key in _servers and _servers[key][0].process.poll() is not None:
            _servers.pop(key)[0].close()
        if key not in _servers:
            _servers[key] = _start([*flags, *run_filters, *(f"--logdir={place}" for place in places)])
        return _servers[key][1]


def _start(arguments: list[str]) -> tuple[Engine, str]:
    engine = Engine(["serve", *USUAL_FLAGS, *arguments])
    try:
        url = engine.output.readline().decode().strip()
        if not url.startswith("http://"):
            printed = f"{url}\n{engine.output.read().decode()}".strip()
            raise RankboardError(f"These flags start no server:\n{printed}") if printed else engine.failure()
        warn(engine.messages())
    except BaseException:
        engine.close()
        raise
    return engine, url


def stop() -> None:
    """Ends the servers that `show` and `%rankboard` started. They end with the interpreter in any case."""
    with _lock:
        while _servers:
            _servers.popitem()[1][0].close()
