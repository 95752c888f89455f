"""`python -m gpuarch` is the program itself, for an environment whose scripts are not on PATH."""

import os
import signal
import subprocess
import sys

from . import Error, program


def main() -> None:
    try:
        command = [str(program()), *sys.argv[1:]]
    except Error as error:
        print(error, file=sys.stderr)
        sys.exit(error.status)
    # Windows has no exec: its imitation returns to the shell while the program still runs.
    if sys.platform == "win32":
        sys.exit(subprocess.call(command))
    # Python ignores these, and the program and the builds that it starts would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
