"""What the package tells its user. A caller can silence or catch all of it."""

import logging
import os
import sys
import warnings

logger = logging.getLogger("allyouneed")


class UnlessLogged(logging.Handler):
    """Prints on standard error, unless the program logs in its own way."""

    def emit(self, record: logging.LogRecord) -> None:
        if not (logger.propagate and logging.root.handlers):
            print(record.getMessage(), file=sys.stderr, flush=True)


logger.addHandler(UnlessLogged())
logger.setLevel(logger.level or logging.INFO)  # a long run must show life


def speaks() -> bool:
    """Under torchrun only the leader does, or all would be said many times."""
    return os.environ.get("RANK", "0") == "0"


def say(message: str) -> None:
    if speaks():
        logger.info(message)


def warn(message: str) -> None:
    # These are about the user's data, so no line of code is blamed.
    if speaks():
        warnings.warn_explicit(message, UserWarning, "allyouneed", 0)
