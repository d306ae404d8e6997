"""Refusals."""


class InputError(ValueError):
    """The input cannot be used. The text names the cause and the way out, and is shown as it is."""


class UnavailableError(InputError):
    """A published file could not be had. Trying again later may work."""


class ForcibleError(InputError):
    """A refusal that `force=True` overrides."""
