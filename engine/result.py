"""What every analysis says about itself, and how it words numbers."""

from collections.abc import Iterable
from dataclasses import dataclass

HEADINGS = {
    "median_months": "median (months)",
    "median_low": "95% from",
    "median_high": "to",
    "restricted_mean": "restricted mean",
    "restricted_mean_se": "its standard error",
    "hazard_ratio": "hazard ratio",
    "low": "95% from",
    "high": "to",
    "log_fc": "log2 fold change",
    "p_adjusted": "adjusted p",
    "camera_p": "camera p",
    "fdr": "FDR",
}
"""How a table's columns are headed for people."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """The base of all results. Its texts are plain: no Markdown and no HTML."""

    headline: str = ""
    """One sentence that says what was found."""
    notes: tuple[str, ...] = ()
    """What was left out, assumed or is to be read with care."""
    method: str = ""
    """Sentences for a paper's methods: the test, thresholds, exclusions, seed and citation."""


def p_text(p: float) -> str:
    """'p = 0.032', 'p = 1.7e-04' or 'p < 1e-300'."""
    if p < 1e-300:
        return "p < 1e-300"
    return f"p = {p:.1e}" if p < 0.001 else f"p = {p:#.2g}"


def counted(n: int, noun: str, plural: str = "") -> str:
    """'1 sample', '1,200 samples'."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 5) -> str:
    """'A, B and C', or 'A, B, C, D, E and 7 more'."""
    words = [str(name) for name in names]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
