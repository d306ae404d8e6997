"""The methods paragraph, and the lines of Python that compute the pins again."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from itertools import count

from ..cohort import Cohort
from ..prepare.scale import SCALES, scale_step
from ..project import Pin
from ..result import counted
from ..version import VERSION

_LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "lifelines")
PREAMBLE = "from subtype_explorer import engine"


def input_text(cohort: Cohort) -> str:
    """What was loaded and how it was normalised, without any sample's name."""
    if cohort.sources:
        merged = [note for note in cohort.notes if note.startswith("Expression was aggregated")]
        return " ".join(
            [*map(input_text, cohort.sources), "The cohorts were classified apart, then combined.", *merged]
        )
    text = f"{cohort.name} has {counted(len(cohort), 'sample')}"
    if cohort.has_values:
        step = scale_step(cohort.uploaded_scale)
        text += (
            f" and {counted(len(cohort.values), 'feature')}, given as {SCALES[cohort.uploaded_scale]}"
            f"{f' and {step}' * bool(step)}"
        )
    left = {"normal sample": int(cohort.is_normal.sum()), "outlying or empty sample": len(cohort.excluded)}
    return text + "." + "".join(f" Left out: {counted(n, what)}." for what, n in left.items() if n)


def methods_paragraph(pins: Sequence[Pin]) -> str:
    sentences = dict.fromkeys(text for pin in pins for text in pin.methods if text)
    distinct = [text for text in sentences if not any(text in other for other in sentences if other != text)]
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return " ".join([*distinct, f"Analyses used Subtype Explorer {VERSION} ({libraries})."])


def script(pins: Sequence[Pin]) -> str:
    lines = dict.fromkeys(line for pin in pins for line in pin.code)
    imports = sorted(line for line in lines if line.startswith("from "))
    absent = [f"# Not computed here: {pin.title!r}" for pin in pins if not pin.code]
    code = "\n".join([PREAMBLE, *imports, "", *(line for line in lines if line not in imports), *absent])
    names: dict[str, str] = {}
    for variable, stem in dict.fromkeys(re.findall(r"(?m)^(([a-z_]+)_[0-9a-f]{12}) = ", code)):
        names[variable] = next(name for n in count(1) if (name := f"{stem}_{n}") not in names.values())
    return re.sub(r"\b[a-z_]+_[0-9a-f]{12}\b", lambda found: names.get(found[0], found[0]), code)
