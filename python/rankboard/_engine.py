"""Starts the engine, ties its life to the interpreter's, and turns what it says into exceptions and warnings."""

from __future__ import annotations

import atexit
import contextlib
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from typing import IO, cast

HERE = os.path.dirname(os.path.abspath(__file__))
NODE = os.path.join(HERE, "_bundle", "node.exe" if sys.platform == "win32" else "node")
CLI = os.path.join(HERE, "_bundle", "lib", "cli.js")
LIFELINE = os.path.join(HERE, "_lifeline.cjs")

MAX_WARNED = 10


class RankboardError(Exception):
    """The engine could not do what was asked. The message is its own."""


class RankboardWarning(UserWarning):
    """The result stands, but something about it should be known, such as a damaged file."""


class Engine:
    """One run of the command. It ends by itself once its standard input closes: see `_lifeline.cjs`."""

    def __init__(self, arguments: list[str]) -> None:
        if not os.path.exists(NODE):
            raise RankboardError('This copy of the package has no engine. Install the wheel from "npm run wheel".')
        # A file, since a pipe that nobody reads would fill up and stall the engine.
        self._said = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        self._heard = 0
        # A group of its own, or interrupting a notebook's cell would end every server.
        self.process = subprocess.Popen(
            [NODE, "--require", LIFELINE, CLI, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._said,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.output = cast(IO[bytes], self.process.stdout)
        self._lifeline = cast(IO[bytes], self.process.stdin)
        _running.add(self)

    def messages(self) -> list[str]:
        """What it has said since the last call."""
        self._said.seek(self._heard)
        said = self._said.read()
        self._heard += len(said)
        parts = re.split(r"^(?:rankboard|error): ", said.decode(errors="replace"), flags=re.MULTILINE)
        return [part.strip() for part in parts if part.strip()]

    def failure(self) -> RankboardError:
        """Why it ended. What it said before that is a warning."""
        status = self.process.wait()
        messages = self.messages()
        if status == 2 and messages:
            warn(messages[:-1])
            return RankboardError(messages[-1])
        cause = f"signal {-status}" if status < 0 else f"status {status}"
        return RankboardError("\n".join([f"The engine ended with {cause}.", *messages]))

    def close(self) -> None:
        _running.discard(self)
        self._lifeline.close()
        self.output.close()
        try:
            self.process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._said.close()

    def disown(self) -> None:
        """For a forked copy of the interpreter, whose end of the pipe would keep the engine alive."""
        self._lifeline.close()


_running: set[Engine] = set()
# Those that have given their whole answer, and are writing the cache.
_finishing: list[Engine] = []


@contextlib.contextmanager
def output_of(
    arguments: list[str], statuses: tuple[int, ...] = (0,), marks_its_end: bool = False
) -> Iterator[IO[bytes]]:
    """The command's standard output, to be read to its end. Raises if the command fails.

    Where the output `marks_its_end`, the caller goes on while the engine writes its cache.
    """
    _await_finishing()
    engine = Engine(arguments)
    with contextlib.ExitStack() as stack:
        stack.callback(engine.close)
        try:
            yield engine.output
        except (EOFError, ValueError):
            # The output is cut short or absent, and the engine knows why.
            engine.output.close()
            raise engine.failure() from None
        if marks_its_end:
            stack.pop_all()
            _finishing.append(engine)
        elif engine.process.wait() not in statuses:
            raise engine.failure()
        warn(engine.messages())


def _await_finishing() -> None:
    with contextlib.suppress(IndexError):
        while True:
            with contextlib.closing(_finishing.pop()) as engine:
                engine.process.wait()
                warn(engine.messages())


def warn(messages: list[str]) -> None:
    """As one warning, at the line of the caller's own code."""
    if not messages:
        return
    more = [f"And {len(messages) - MAX_WARNED} more."] if len(messages) > MAX_WARNED else []
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] in (__package__, "contextlib"):
        level, frame = level + 1, frame.f_back
    warnings.warn("\n".join(messages[:MAX_WARNED] + more), RankboardWarning, stacklevel=level)


@atexit.register
def _close_all() -> None:
    _await_finishing()
    for engine in list(_running):
        # Another thread may be reading from it, which would hold up closing its output.
        engine.process.terminate()
    for engine in list(_running):
        engine.close()


def _disown_all() -> None:
    _finishing.clear()
    while _running:
        _running.pop().disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_disown_all)
