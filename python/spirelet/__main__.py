"""The `spirelet` command."""

import signal
import sys

from ._native import command


def main() -> int:
    # Python's own handler would wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    program = "spirelet" if sys.argv[0].endswith(".py") else sys.argv[0]
    return command([program, *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
