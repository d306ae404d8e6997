"""What the pages share. Use it as `from pages import common as ui`."""

from .binding import bound, on_change, stored
from .cache import attempt, outcome, remember
from .card import show_sample_card
from .display import picked, show_figure, show_table
from .files import keep_model, offer_model, take_files, take_models
from .jobs import run_job
from .navigation import page_path
from .pickers import (
    KEEP,
    grouping_names,
    named_grouping,
    pick_columns,
    pick_endpoint,
    pick_gene,
    pick_gene_sets,
    pick_grouping,
    pick_several,
    pick_stored,
    pick_view,
    settings,
)
from .setup import open_example, require_cohort, start
from .state import (
    add_cohort,
    choices,
    cohort_in_force,
    groupings,
    project,
    remove_cohort,
    save_found,
    save_grouping,
    whole_cohort,
)
from .subtypes import ensure_subtypes, saved_calls
from .text import show_headline, show_notes, show_refusal, show_result, text

__all__ = [
    "KEEP",
    "add_cohort",
    "attempt",
    "bound",
    "choices",
    "cohort_in_force",
    "ensure_subtypes",
    "grouping_names",
    "groupings",
    "keep_model",
    "named_grouping",
    "offer_model",
    "on_change",
    "open_example",
    "outcome",
    "page_path",
    "pick_columns",
    "pick_endpoint",
    "pick_gene",
    "pick_gene_sets",
    "pick_grouping",
    "pick_several",
    "pick_stored",
    "pick_view",
    "picked",
    "project",
    "remember",
    "remove_cohort",
    "require_cohort",
    "run_job",
    "save_found",
    "save_grouping",
    "saved_calls",
    "settings",
    "show_figure",
    "show_headline",
    "show_notes",
    "show_refusal",
    "show_result",
    "show_sample_card",
    "show_table",
    "start",
    "stored",
    "take_files",
    "take_models",
    "text",
    "whole_cohort",
]
