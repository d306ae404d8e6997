from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import kstest

import engine
from engine import Grouping, InputError
from engine.compare.covariates import design
from engine.compare.cox_model import cox_model
from engine.compare.cox_screen import stepwise_aic
from engine.compare.discrimination import cross_validated_auc, time_roc
from engine.compare.follow_up import Rules, follow_up
from engine.compare.subgroups import by_cohort, treatment_interaction
from engine.compare.survival import survival_facets

DAYS = 365.25 / 12


@pytest.fixture(scope="module")
def reference(shared):
    def read(name, endpoint=None):
        table = pd.read_csv(shared / "reference/survival" / name, sep="\t", keep_default_na=False, na_values="NA")
        return table[table["endpoint"] == endpoint] if endpoint else table

    return read


@pytest.fixture(scope="module", params=["dfs", "os"])
def study(request, reference):
    sheet = reference("input.tsv")
    return request.param, engine.load_cohort(clinical=sheet[sheet[f"in_{request.param}"] == 1])


def simulated(n=300, seed=0, effect=0.0, **columns):
    random = np.random.default_rng(seed)
    group = random.choice(["A", "B"], n)
    time = random.exponential(40 / np.exp(effect * (group == "B")))
    sheet = {"group": group, "age": random.normal(60, 9, n), "OS_months": time.clip(max=60), "OS_event": time < 60}
    return engine.load_cohort(clinical=pd.DataFrame(sheet | columns, index=[f"s{i}" for i in range(n)]))


def test_curves_medians_and_restricted_means_match_r(study, reference):
    endpoint, cohort = study
    times = reference("km_at_times.tsv", endpoint).query("group == 'CMS4' and n_risk > 0")
    found = engine.compare_survival(cohort, "cms", endpoint, horizon=1825 / DAYS, times=times["time"] * (12 / 365.25))
    for label, steps in found.curves.items():
        expected = reference("km.tsv.gz", endpoint).query(f"group == '{label}' and 0 < surv < 1")
        ours = steps[steps["survival"].between(0, 1, inclusive="neither")]
        assert_allclose(
            ours[["at_risk", "survival", "low", "high"]], expected[["n_risk", "surv", "lower", "upper"]], 1e-6
        )
    expected = reference("medians_rmst.tsv", endpoint).set_index("group").loc[found.groups.index]
    assert_allclose(found.groups[["n", "events"]], expected[["n", "events"]])
    assert_allclose(
        found.groups.iloc[:, 2:] * DAYS,
        expected[["median", "median_lower", "median_upper", "rmst_1825", "rmst_se"]],
        1e-6,
    )
    assert_allclose(found.at_times.loc["CMS4"], times[["surv", "lower", "upper", "n_risk"]], 1e-6)


def test_logrank_tests_match_r(study, reference):
    endpoint, cohort = study
    expected = reference("logrank.tsv", endpoint).set_index("test")["p"]
    plain = engine.compare_survival(cohort, by="cms", endpoint=endpoint.upper())
    stratified = engine.compare_survival(cohort, "cms", endpoint, rules=Rules(strata="cohort"))
    assert_allclose([plain.logrank_p, stratified.logrank_p], expected[["cms", "cms_stratified_by_cohort"]], 1e-8)
    assert_allclose(
        sorted(plain.pairs["p_adjusted"]), sorted(reference("logrank_pairwise.tsv", endpoint)["p_BH"]), 1e-8
    )


@pytest.mark.parametrize("model", ["cms", "cms_strata", "full", "full_strata"])
def test_cox_models_match_r(study, reference, model):
    endpoint, cohort = study
    adjust = ["age", "sex", "stage"] * model.startswith("full")
    rules = Rules(strata="cohort" if "strata" in model else None)
    found = cox_model(cohort, "cms", endpoint, adjust=adjust, reference="CMS2", rules=rules)
    ours = found.terms[found.terms["model"] == found.terms["model"].iloc[-1]].query("term != 'stage'")
    expected = reference("cox_coefficients.tsv", endpoint).query("model == @model").set_index("term")
    assert_allclose(
        ours[["coef", "se", "p", "low"]], expected.loc[ours["term"] + ours["level"], ["coef", "se", "p", "lower"]], 1e-4
    )
    fit = reference("cox_models.tsv", endpoint).set_index("model").loc[model]
    assert found.concordance == pytest.approx(fit["concordance"], rel=1e-6)
    lrt = reference("lrt_cms.tsv", endpoint).set_index("full")["p"].get(model, fit["lr_p"])
    assert found.lr_p == pytest.approx(lrt, rel=1e-5)
    drift = reference("cox_zph.tsv", endpoint).query("model == @model and transform == 'km' and by == 'term'")
    assert len(drift) or "strata" in model
    assert_allclose(found.proportional_hazards.loc[drift["term"], "p"], drift["p"], 1e-4)


@pytest.mark.parametrize("start", ["full", "null"])
def test_stepwise_paths_match_r(study, reference, start):
    endpoint, cohort = study
    cohort = cohort.subset(cohort.samples.index[cohort.samples["cohort"] == "GSE39582"])
    table = follow_up(cohort, endpoint).table
    x = design(cohort, table.index, ["age", "sex", "stage", "cms", "mmr", "kras", "braf"]).x
    path = stepwise_aic(table.loc[x.index], x, start_full=start == "full")
    expected = reference("stepaic_path.tsv", endpoint).query("start == @start")
    assert path["step"].tolist() == expected["step"].tolist()
    assert_allclose(path["aic"], expected["aic"], 1e-7)


@pytest.mark.parametrize(("name", "folder"), [("oslo", "mcrcOSLOsubset"), ("tcga", "crcTCGAsubset")])
def test_screens_match_r(reference, real_frames, name, folder):
    expected = reference(f"screen_{name}.tsv" + ".gz" * (name == "tcga")).astype({"gene": str}).set_index("gene")
    sheet = reference(f"screen_{name}_input.tsv").rename(columns={"time": "OS_months", "event": "OS_event"})
    matrix = real_frames(f"colorectal/{folder}")[0].loc[expected.index, sheet["sample"]]
    cohort = engine.load_cohort(np.log2(matrix + 1.0) if name == "tcga" else matrix, clinical=sheet, scale="log2")
    converged = expected["warned"] == 0
    found = engine.cox_screen(cohort, endpoint="OS")[converged]
    assert_allclose(found[["coef", "se", "p"]], expected.loc[converged, ["coef", "se", "wald_p"]], rtol=1e-4, atol=1e-7)


def test_adjusted_screen_with_gaps_equals_lifelines():
    from lifelines import CoxPHFitter

    example = engine.example_cohort()
    gappy = example.values[example.values.isna().any(axis=1) & (example.values.mean(axis=1) > 8)].head(3)
    cohort = engine.load_cohort(gappy, clinical=example.samples, scale="log2")
    found = engine.cox_screen(cohort, adjust=["age"], rules=Rules(strata="sex"))
    frame = cohort.samples[["OS_months", "OS_event", "age", "sex"]].assign(gene=gappy.iloc[0].astype(float)).dropna()
    fitter = CoxPHFitter().fit(frame, "OS_months", "OS_event", strata="sex")
    assert_allclose(found.iloc[0][["coef", "se"]].astype(float), fitter.summary.loc["gene", ["coef", "se(coef)"]], 1e-3)


def test_p_values_are_uniform_when_outcomes_are_permuted():
    example = engine.example_cohort()
    sheet, outcome = example.samples, ["OS_months", "OS_event"]
    random, logrank, cox = np.random.default_rng(0), [], []
    for _ in range(60):
        shuffled = sheet.assign(**sheet[outcome].iloc[random.permutation(len(sheet))].set_axis(sheet.index))
        cohort = engine.Cohort(name="Permuted", samples=shuffled)
        logrank.append(engine.compare_survival(cohort, "stage").logrank_p)
        cox.append(cox_model(cohort, "stage", adjust=["age"]).lr_p)
    noise = pd.DataFrame(random.normal(8, 1, (1000, len(sheet))), [f"f{i}" for i in range(1000)], sheet.index)
    screen = engine.cox_screen(engine.load_cohort(noise, clinical=sheet, scale="log2"))["p"]
    assert min(kstest(p, "uniform").pvalue for p in (logrank, cox, screen)) > 0.01


def test_a_group_without_events_is_not_estimable():
    cohort = simulated(effect=1)
    sheet = cohort.samples.copy()
    sheet.loc[sheet.index[:6], ["group", "OS_event"]] = ["C", 0.0]
    terms = cox_model(replace(cohort, samples=sheet), "group").terms.set_index("level")
    without = cox_model(cohort.subset(sheet.index[6:]), "group").terms
    assert np.isnan(terms.loc["C", "hazard_ratio"])
    assert terms.loc["B", "coef"] == pytest.approx(without["coef"].iloc[0], rel=1e-5)
    headline = engine.compare_survival(replace(cohort, samples=sheet), "group").headline
    assert "C not estimable" in headline
    assert "C has under 10 patients" in headline


def test_missing_covariates_are_counted_and_both_models_lose_them():
    model = cox_model(simulated(size=[np.nan] * 30 + list(range(270))), "group", adjust=["size"])
    assert "30 lack size" in " ".join(model.notes)
    assert model.terms.query("term == 'group'")["n"].nunique() == 1
    assert len(model.x) == 270


@pytest.mark.parametrize(
    ("columns", "adjust", "message"),
    [
        ({"site": "colon"}, ["site"], "site is the same for all"),
        ({"a": np.arange(300.0), "b": 2 * np.arange(300.0)}, ["a", "b"], "b repeats what a"),
        (
            {"cohort": ["X", "Y"] * 150, "grade": [1, None, 2, None] * 75},
            ["grade"],
            "grade is unknown for every patient of Y",
        ),
    ],
)
def test_unusable_covariates_are_named(columns, adjust, message):
    with pytest.raises(InputError, match=message):
        cox_model(simulated(**columns), "group", adjust=adjust)


def test_uncalled_samples_never_enter_the_test():
    cohort = simulated()
    calls = Grouping(name="Calls", labels=cohort.samples["group"].mask(cohort.samples["age"] > 65))
    shown = engine.compare_survival(cohort, calls, show_uncalled=True)
    assert "No call" in shown.curves
    assert shown.logrank_p == engine.compare_survival(cohort, calls).logrank_p


def test_patients_who_shaped_a_grouping_cannot_test_it():
    cohort = simulated(effect=1)
    names = cohort.samples.index
    groups = Grouping(name="Risk", labels=cohort.samples["group"], shaped_by=frozenset(names[:200]))
    assert engine.compare_survival(cohort, groups).groups["n"].sum() == 100
    assert np.isnan(engine.compare_survival(cohort.subset(names[:200]), groups).logrank_p)
    with pytest.raises(InputError, match="cannot test it"):
        cox_model(cohort.subset(names[:200]), groups)


def test_a_patient_counts_once():
    cohort = simulated(patient=[f"p{i // 2}" for i in range(300)])
    assert engine.compare_survival(cohort, "group").groups["n"].sum() == 150


def test_rules_and_survival_after_relapse():
    example = engine.example_cohort()
    sheet = example.samples
    after = follow_up(example, "SAR").table
    assert_allclose(after["time"], (sheet["OS_months"] - sheet["RFS_months"])[after.index])
    assert (sheet.loc[after.index, "RFS_event"] == 1).all()
    strict = follow_up(example, "RFS", Rules(guinney=True, censor_at=24)).table
    assert set(sheet.loc[strict.index, "stage"]) == {"I", "II", "III"}
    assert strict["time"].between(1, 24).all()
    assert not strict["event"][sheet["RFS_months"][strict.index] > 24].any()
    assert list(survival_facets(example, "sex", "stage")) == ["stage I", "stage II", "stage III", "stage IV"]


def test_an_interaction_is_found_only_where_planted():
    random = np.random.default_rng(1)
    group, drug, site = (random.choice(levels, 600) for levels in (["A", "B"], ["no", "yes"], ["X", "Y"]))
    time = random.exponential(np.where((group == "B") & (drug == "yes"), 90, 30))
    cohort = simulated(600, group=group, drug=drug, cohort=site, OS_months=time, OS_event=1)
    found = treatment_interaction(cohort, "group", "drug")
    assert found.p < 1e-4
    assert_allclose(found.terms["hazard_ratio"], [1, 1 / 3], rtol=0.25)
    assert by_cohort(cohort, "group").p > 0.05


def test_time_dependent_auc():
    model = cox_model(simulated(effect=1.5), "group", adjust=["age"])
    table = model.table
    assert time_roc(table, -table["time"].to_numpy(), 24)["auc"].iloc[0] == pytest.approx(1)
    auc = cross_validated_auc(table, {"group": model.x, "age": model.x[["age"]]}).groupby("model")["auc"].mean()
    assert auc["group"] > 0.7
    assert auc["age"] < 0.56


def test_a_model_says_who_was_analysed_and_how():
    example = engine.example_cohort()
    model = cox_model(example, "sex", adjust=["stage"], rules=Rules(censor_at=36, strata="batch"))
    assert len(model.x) < len(example)
    assert model.notes[0].startswith(f"Analysed {len(model.x)} patients, stratified by batch, censored at 36 months.")
