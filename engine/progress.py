"""How long jobs report on their work."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1) and the current step. It raises to cancel the job, so call it often."""


def silent(share: float, step: str) -> None:
    """Report to nobody."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """Map a step's own 0 to 1 onto its stretch of a longer job."""
    return lambda share, step: progress(start + share * (end - start), step)
