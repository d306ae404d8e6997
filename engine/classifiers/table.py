"""The method table."""

from ..errors import InputError
from ..model import Model
from ..resources import is_present
from ..result import listed
from . import cms, cmscaller, consortium, ovarian, ovarian_published, systems
from .method import Method

METHODS: dict[str, Method] = {
    method.key: method
    for module in (cms, cmscaller, consortium, systems, ovarian, ovarian_published)
    for method in module.METHODS
}
DEFAULTS = {"colorectal": "cms", "ovarian": "ovarian"}
"""The method for each tissue's primary tumours."""


def find_method(method: str | Method | Model) -> Method:
    if isinstance(method, Method):
        return method
    if isinstance(method, Model):
        from .trained import as_method

        return as_method(method)
    if (key := str(method).strip().lower()) not in METHODS:
        raise InputError(f"There is no method called {method}. The methods are {listed(METHODS, len(METHODS))}.")
    return METHODS[key]


def needs_download(method: Method) -> bool:
    return not all(map(is_present, method.files))
