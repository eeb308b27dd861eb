"""The one base error, and the one logger that carries notes to the user."""

import logging

log = logging.getLogger("rumorscope")


class RumorscopeError(Exception):
    """A problem that the user can mend. The message names the cause and the remedy."""
