from pages import common as ui
from pages.views import biology_genes, biology_links

ui.start("Biology")
cohort = ui.require_cohort()
grouping = ui.pick_grouping(cohort)
expression = cohort.scale != "beta" and (cohort.has_values or bool(cohort.sources))
views = {
    **(
        {"Gene sets": biology_genes.show_sets, "Stroma and immune cells": biology_genes.show_scores}
        if expression
        else {}
    ),
    **({"Genes": biology_genes.show_genes} if cohort.has_values or cohort.layers else {}),
    "Clinical links": biology_links.show_links,
    "Mutations and copy number": biology_links.show_alterations,
    "Drugs": biology_links.show_drugs,
    "Normal tissue": biology_links.show_normal_distance,
}
views[ui.pick_view(list(views), key="biology")](cohort, grouping)
