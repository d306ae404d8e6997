"""Keeping pins truthful when their cohort is renamed, corrected or removed."""

from dataclasses import replace

from ..cohort import Cohort
from ..project import Pin


def after_change(pins: list[Pin], old: Cohort, new: Cohort | None) -> list[Pin]:
    """The pins' code follows a new name. Where it would give other numbers or none, it is dropped."""
    if new is None:
        return [replace(pin, code=()) if _reads(pin, old) else pin for pin in pins]
    if pins and _extends(new, old):
        return [replace(pin, code=tuple(_renamed(line, old, new) for line in pin.code)) for pin in pins]
    mark, own = f"(Pinned before the data of {old.name} changed.) ", (f"{old.name}.", f"{old.name},")
    return [
        replace(pin, caption=mark + pin.caption, code=()) if _reads(pin, old) or pin.caption.startswith(own) else pin
        for pin in pins
    ]


def _reads(pin: Pin, cohort: Cohort) -> bool:
    return any(f"cohorts[{cohort.name!r}]" in line for line in pin.code)


def _renamed(line: str, old: Cohort, new: Cohort) -> str:
    for kind in ("cohorts", "groupings"):
        line = line.replace(f"{kind}[{old.name!r}]", f"{kind}[{new.name!r}]")
    return line


def _extends(new: Cohort, old: Cohort) -> bool:
    """Whether all that `old` holds is in `new`, unchanged."""
    layers = all(name in new.layers and new.layers[name].values.equals(own.values) for name, own in old.layers.items())
    return (
        layers
        and new.values.equals(old.values)
        and new.samples.reindex(columns=old.samples.columns).equals(old.samples)
    )
