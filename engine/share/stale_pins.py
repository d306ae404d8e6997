"""Keeping pins truthful when their cohort is renamed, corrected or removed."""

from dataclasses import replace

from ..cohort import Cohort
from ..project import Pin


def after_change(pin: Pin, old: Cohort, new: Cohort | None) -> Pin:
    """The pin's code follows a new name. Where it would give other numbers or none, it is dropped."""
    place, mark = f"cohorts[{old.name!r}]", f"(Pinned before the data of {old.name} changed.) "
    coded = any(place in line for line in pin.code)
    if new is None:
        return replace(pin, code=()) if coded else pin
    if _extends(new, old):
        moves = {f"{kind}[{old.name!r}]": f"{kind}[{new.name!r}]" for kind in ("cohorts", "groupings")}
        for before, after in moves.items():
            pin = replace(pin, code=tuple(line.replace(before, after) for line in pin.code))
        return pin
    if coded or pin.caption.startswith((f"{old.name}.", f"{old.name},")):
        return replace(pin, caption=mark + pin.caption, code=())
    return pin


def _extends(new: Cohort, old: Cohort) -> bool:
    """Whether all that `old` holds is in `new`, unchanged."""
    layers = all(name in new.layers and new.layers[name].values.equals(own.values) for name, own in old.layers.items())
    return (
        layers
        and new.values.equals(old.values)
        and new.samples.reindex(columns=old.samples.columns).equals(old.samples)
    )
