"""The `rankboard` command."""

import os
import signal
import subprocess
import sys

from ._engine import CLI, LIFELINE, NODE


def main() -> None:
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl+C reaches both, and the engine needs its time to end.
        signal.signal(signal.SIGINT, lambda *_: None)
        engine = subprocess.Popen([NODE, "--require", LIFELINE, CLI, *sys.argv[1:]], stdin=subprocess.PIPE)
        sys.exit(engine.wait())
    # The engine keeps this process's id, by which job schedulers and TensorBoard's launcher watch and end it.
    os.execv(NODE, [NODE, CLI, *sys.argv[1:]])


if __name__ == "__main__":
    main()
