"""Measure how often prognostic subtypes are found in noise, and where they are planted.

python -m tools.validate_clusters [--permutations 100]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

import engine
from engine.cohort import Cohort
from engine.compare.cox_screen import screen_values
from engine.compare.follow_up import follow_up
from engine.discover.consensus_clusters import cluster_values
from engine.prepare.methylation import prepare_methylation
from engine.prepare.methylation_example import colon_methylation_example

_OUTCOME = ["OS_months", "OS_event"]


def permuted(cohort: Cohort, seed: int) -> Cohort:
    outcomes = cohort.samples[_OUTCOME].sample(frac=1, random_state=seed).set_axis(cohort.samples.index)
    return replace(cohort, samples=cohort.samples.assign(**outcomes))


def planted(cohort: Cohort, seed: int) -> Cohort:
    """Simulated: a third of the tumours gain 0.25 at 60 sites and have three times the hazard; about 30% die."""
    random, values = np.random.default_rng(seed), cohort.values.to_numpy().copy()
    members = random.random(len(cohort)) < 1 / 3
    values[np.ix_(random.permutation(np.flatnonzero(values.mean(axis=1) < 0.6))[:60], members)] += 0.25
    death, seen = random.exponential(np.where(members, 60, 180)), random.uniform(6, 80, len(cohort))
    samples = cohort.samples.assign(OS_months=np.minimum(death, seen), OS_event=(death < seen) * 1.0)
    return replace(
        cohort, samples=samples, values=pd.DataFrame(values.clip(0, 1), cohort.values.index, cohort.values.columns)
    )


def same_patients_p(cohort: Cohort) -> float:
    """The paper's procedure: screen, cluster and test on the same patients."""
    table = follow_up(cohort, "OS").table
    values = cohort.values[table.index]
    passed = values[(screen_values(values.to_numpy(), table)["p"] < 0.05).to_numpy()]
    if len(passed) < 3:
        return np.nan
    clusters = cluster_values(passed, "", k=range(2, 11))
    return engine.compare_survival(cohort, clusters.groupings[clusters.best_k]).logrank_p


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--permutations", type=int, default=100)
    cohort, rows = prepare_methylation(colon_methylation_example()).cohort, []
    for seed in range(parser.parse_args().permutations):
        noise = permuted(cohort, seed)
        rows.append((engine.prognostic_subtypes(noise, seed=seed).held_out_p, same_patients_p(noise)))
    table = pd.DataFrame(rows, columns=["held out", "same patients"])
    print(pd.DataFrame({"p exists": table.count(), "p < 0.05": (table < 0.05).sum()}))
    found = sum(engine.prognostic_subtypes(planted(cohort, seed), seed=seed).held_out_p < 0.05 for seed in range(10))
    print(f"A planted cluster was found for {found} of 10 seeds.")


if __name__ == "__main__":
    main()
