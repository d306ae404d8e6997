"""Examples that come from their authors' files, by download."""

from collections.abc import Callable
from dataclasses import dataclass

from ..cohort import Cohort
from . import methylation_example, ovarian_example


@dataclass(frozen=True)
class Downloadable:
    files: tuple[str, ...]
    load: Callable[[], Cohort]


DOWNLOADABLE = {
    "Ovarian cancer: 1,774 tumours in 15 studies": Downloadable(
        (ovarian_example.FILE,), ovarian_example.ovarian_example
    ),
    "Colon cancer methylation: 296 tumours": Downloadable(
        methylation_example.FILES, methylation_example.colon_methylation_example
    ),
}
