from pages import common as ui
from pages.views import survival_controls, survival_results

ui.start("Survival")
cohort = ui.require_cohort(needs="a clinical sheet with survival times")
question = survival_controls.ask(cohort)
views = {
    "Curves": survival_results.show_curves,
    "Cox model": survival_results.show_cox,
    "Subgroups": survival_results.show_subgroups,
    "Treatment": survival_results.show_treatment,
    **({"Every gene": survival_results.show_screen} if cohort.has_values else {}),
}
views[ui.pick_view(list(views), key="survival")](question)
