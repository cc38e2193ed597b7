"""The native command line, with Gymnasium's worlds, Parquet, Minari and Ray lent to it."""

import logging
import signal
import sys

from . import _native
from ._host import Host
from ._tables import read_log


def main() -> int:
    # Python's own handler would wait for native work to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # As under `python -m`, so that `module:Id` finds a module in the working folder.
    sys.path.append("")
    notes = logging.getLogger("qlearn")
    notes.addHandler(logging.StreamHandler())
    notes.setLevel(logging.INFO)
    # The engine writes results to stdout itself, and what an environment prints must not mix in.
    sys.stdout = sys.stderr
    return _native.command(sys.argv[1:], Host(), read_log)


if __name__ == "__main__":
    sys.exit(main())
