"""The page, or some of its charts, in a notebook's cell."""

from __future__ import annotations

import html
import json
import os
import secrets
import sys
import tempfile
from collections.abc import Sequence
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from ._arguments import Names, Path, exact_names, flags, logdir_argument, patterns
from ._engine import HERE, RankboardError, output_of, warn
from ._servers import url_of

PAGE_HEIGHT = 800
#: One row of charts, until they say how much they need.
CHARTS_HEIGHT = 400
LARGE_SNAPSHOT_BYTES = 25_000_000
VIEW_VERSION = 2


def show(
    logdir: Path | Sequence[Path],
    *,
    tags: Names | None = None,
    runs: Names | None = None,
    exclude_runs: Names | None = None,
    smoothing: float | None = None,
    static: bool = False,
    height: int | None = None,
) -> None:
    """Puts the live page in the cell. Outside a notebook, prints its URL.

    With `tags`, only those charts are shown, without the page around them. With `static`, the logs are embedded, and
    stay in the saved notebook. `height` is in pixels.
    """
    given = [logdir] if isinstance(logdir, (str, bytes, os.PathLike)) else logdir
    logdirs = [logdir_argument(each)[-1] for each in given]
    show_served(logdirs, [], patterns(runs=runs, exclude_runs=exclude_runs), tags, smoothing, static, height)


def show_served(
    logdirs: list[str],
    server_flags: list[str],
    filters: dict[str, str],
    tags: Names | None,
    smoothing: float | None,
    static: bool,
    height: int | None,
) -> None:
    if height is not None and height <= 0:
        raise ValueError(f"height is in pixels, and cannot be {height}.")
    fragment = _fragment_of(tags, smoothing)
    pixels = int(height or (PAGE_HEIGHT if tags is None else CHARTS_HEIGHT))
    fits = tags is not None and height is None
    if static:
        if len(logdirs) != 1 or server_flags:
            raise ValueError("A static page takes one logdir, and none of the server's flags.")
        if not _has_cells():
            raise RankboardError('static=True needs a notebook. For a file, use "rankboard publish --out FILE.html".')
        page = _snapshot_of(logdirs[0], filters, fragment).replace("&", "&amp;").replace('"', "&quot;")
        # Without an origin, what the logs hold cannot reach the notebook's.
        source = f'sandbox="allow-scripts allow-downloads allow-popups" srcdoc="{page}"'
        # The text is saved with the notebook, so it does not name the logdir, whose address may hold a password.
        _display(_frame_of(source, pixels, fits), "Rankboard: a snapshot")
        return
    url = _framed(url_of(logdirs, server_flags, flags(**filters)), filters) + fragment
    if _has_cells():
        # Lazy, so that the script can choose another way to the server before the browser tries this one.
        _display(_frame_of(f'loading="lazy" src="{html.escape(url)}"', pixels, fits), url)
    else:
        print(url)


def _fragment_of(tags: Names | None, smoothing: float | None) -> str:
    view: dict[str, object] = {}
    if isinstance(tags, str):
        view = {"chartsAlone": [], "tagFilter": tags}
    elif tags is not None:
        view = {"chartsAlone": exact_names("tags", tags)}
        if not view["chartsAlone"]:
            raise ValueError("tags is an empty list, which leaves nothing. Give None for the whole page.")
    if smoothing is not None:
        if not 0 <= smoothing <= 0.999:
            raise ValueError(f"smoothing is from 0 to 0.999, and cannot be {smoothing}.")
        view["settings"] = {"smoothing": float(smoothing)}
    return f"#view={VIEW_VERSION}.{quote(json.dumps(view, separators=(',', ':')), safe='')}" if view else ""


def _framed(printed_url: str, filters: dict[str, str]) -> str:
    """With this cell's run filters, in place of those of the cell that started the server.

    The token goes in the path: a frame may get no cookie, and Jupyter's proxy takes `?token=` for its own.
    """
    url = urlsplit(printed_url)
    query = parse_qsl(url.query)
    kept = [(name, value) for name, value in query if name not in ("token", "runs", "exclude-runs")]
    kept += [(name.replace("_", "-"), pattern) for name, pattern in filters.items()]
    return url._replace(path=f"{url.path}~{dict(query)['token']}/", query=urlencode(kept, safe="/")).geturl()


def _snapshot_of(logdir: str, filters: dict[str, str], fragment: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        file = os.path.join(folder, "snapshot.html")
        options = flags(**filters, out=file, view=fragment or None)
        with output_of(["publish", "--quiet", *options, *logdir_argument(logdir)]) as output:
            output.read()
        with open(file, encoding="utf-8", newline="") as snapshot:
            page = snapshot.read()
    if len(page) > LARGE_SNAPSHOT_BYTES:
        warn([f"This cell adds {len(page) / 1e6:.0f} MB to the notebook. Fewer runs would make it smaller."])
    return page


def _frame_of(source: str, pixels: int, fits: bool) -> str:
    name = secrets.token_hex(8)
    with open(os.path.join(HERE, "_frame.js"), encoding="utf-8") as script:
        code = script.read()
    return (
        f'<iframe data-rankboard="{name}" title="Rankboard" allow="clipboard-write" '
        f'style="display:block;width:100%;height:{pixels}px;border:0" {source}></iframe>'
        f"<script>{{{code}\nsetUpFrames({json.dumps(name)}, {json.dumps(fits)});}}</script>"
    )


def _has_cells() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")


def _display(markup: str, text: str) -> None:
    sys.modules["IPython"].display.display({"text/html": markup, "text/plain": text}, raw=True)
