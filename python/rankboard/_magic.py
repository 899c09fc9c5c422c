"""`%rankboard`, after `%load_ext rankboard`."""

from __future__ import annotations

import argparse
import shlex
import sys
from typing import Any, NoReturn

from ._arguments import logdir_argument, patterns
from ._engine import RankboardError
from ._notebook import show_served


def rankboard(line: str) -> None:
    """Puts the live page in the cell.

    %rankboard --logdir DIR [--tags PATTERN] [--runs PATTERN] [--exclude-runs PATTERN]
               [--smoothing WEIGHT] [--static] [--height PIXELS]

    These are the arguments of `rankboard.show`. Any other flag goes to `rankboard serve`.
    """
    from IPython.core.error import UsageError

    try:
        _run(_words_of(line))
    except (RankboardError, ValueError) as error:
        # IPython prints this kind without a traceback.
        raise UsageError(str(error)) from None


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(message)


def _run(words: list[str]) -> None:
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("--logdir", action="append", default=[])
    for flag in ("--tags", "--runs", "--exclude-runs"):
        parser.add_argument(flag)
    parser.add_argument("--smoothing", type=float)
    parser.add_argument("--height", type=int)
    parser.add_argument("--static", action="store_true")
    parser.add_argument("-h", "--help", action="store_true")
    own, rest = parser.parse_known_args(words)
    if own.help:
        print(rankboard.__doc__)
        return
    while rest and not rest[0].startswith("-"):
        own.logdir.append(rest.pop(0))
    logdirs = [logdir_argument(each)[-1] for each in own.logdir]
    filters = patterns(runs=own.runs, exclude_runs=own.exclude_runs)
    show_served(logdirs, rest, filters, own.tags, own.smoothing, own.static, own.height)


def _words_of(line: str) -> list[str]:
    words = shlex.shlex(line, posix=True)
    words.whitespace_split = True
    words.commenters = ""
    if sys.platform == "win32":
        words.escape = ""
    return list(words)


def load_ipython_extension(shell: Any) -> None:
    shell.register_magic_function(rankboard, "line", "rankboard")
