from engine.compare.mixtures import find_mixtures, judge_mixtures
from pages import common as ui
from pages.views import mixed_details, mixed_map

ui.start("Mixed samples")
cohort = ui.require_cohort(values=True)
grouping = ui.pick_grouping(cohort)

mixtures = ui.remember(find_mixtures, cohort, grouping, ui.choices().get(mixed_details.threshold_key(grouping)))
verdict = ui.outcome(judge_mixtures, cohort, mixtures).value
ui.show_headline(
    " ".join(
        [*[mixtures.headline] * bool(mixtures.mixed.any() or not verdict), *([verdict.headline] if verdict else [])]
    )
)
ui.show_notes([*mixtures.notes, *(verdict.notes if verdict else ())])
views = {
    "Map": mixed_map.show,
    "Mixtures": mixed_details.show_mixtures,
    "Called against mixed": mixed_details.show_clinical,
}
views[ui.pick_view(list(views), key="mixed")](cohort, grouping, mixtures)
