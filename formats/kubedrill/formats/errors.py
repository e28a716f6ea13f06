"""The failures that reach a user as a message rather than a traceback."""


class KubedrillError(Exception):
    """The work failed. The message says what was wrong, where, and what to do."""

    exit_code = 1


class BadInput(KubedrillError):
    """The call, a file or the machine is not fit for the work, which therefore did not start."""

    exit_code = 2


class Stopped(KubedrillError):
    """The work was told to stop before it was done."""

    def __init__(self) -> None:
        super().__init__("stopped before it was done")
