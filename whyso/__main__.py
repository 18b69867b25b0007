"""Where the `whyso` command starts."""

import os
import signal


def main() -> None:
    # Importing the commands takes a moment, and Ctrl-C must be quiet during it too.
    signal.signal(signal.SIGINT, lambda *_: os._exit(128 + signal.SIGINT))
    from whyso.ui import cli

    cli.main()


if __name__ == "__main__":
    main()
