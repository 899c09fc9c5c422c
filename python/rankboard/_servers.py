"""The servers behind a notebook's frames. Cells that show the same logs share one."""

from __future__ import annotations

import os
import threading
from collections.abc import Sequence

from ._engine import Engine, RankboardError, warn

# Other users of the machine can reach a port, so there is always a token. With it, any host name is safe to answer to,
# and Jupyter's proxy passes on one that a kernel cannot know.
USUAL_FLAGS = ["--port=0", "--token", "--allow-host=*"]

_servers: dict[tuple[str, ...], tuple[Engine, str]] = {}
_lock = threading.Lock()


def url_of(logdirs: Sequence[str], flags: Sequence[str] = ()) -> str:
    """The URL that a server for these printed. One is started unless it is running."""
    places = [each if "://" in each else os.path.abspath(os.path.expanduser(each)) for each in logdirs]
    # A flag may hold a relative path.
    key = (*places, *([os.getcwd(), *flags] if flags else []))
    with _lock:
        if key in _servers and _servers[key][0].process.poll() is not None:
            _servers.pop(key)[0].close()
        if key not in _servers:
            _servers[key] = _start([*flags, *(f"--logdir={place}" for place in places)])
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
