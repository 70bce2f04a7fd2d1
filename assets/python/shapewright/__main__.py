"""The `shapewright` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command with this process's arguments, and returns its exit status."""
    # The command handles Ctrl+C itself. Python's handler would wait until it had finished.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["shapewright", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
