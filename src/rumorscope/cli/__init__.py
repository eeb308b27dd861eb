"""The command line. Each command is a thin call of the function of the same name."""

import logging
import os
import sys

from rumorscope.cli.commands import app
from rumorscope.errors import RumorscopeError, log


def main() -> None:
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    try:
        app(prog_name="rumorscope")
    except (RumorscopeError, OSError) as error:
        sys.exit(f"Error: {error}")
