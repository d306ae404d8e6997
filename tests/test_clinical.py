import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine import InputError
from engine.cohort import Cohort
from engine.grouping import as_grouping
from engine.prepare.clinical import attach_clinical
from engine.prepare.endpoints import require_endpoint
from engine.prepare.matching import match_names
from engine.prepare.stage import as_stage
from engine.resources import ASSETS

MONTHS = [10.0, 55.5, 3.25, 80.0, 41.0, 27.0]
DIED = [1, 0, 1, 0, 0, 1]
NAMES = [f"S{i}" for i in range(1, 7)]


def read(columns, **choices):
    return attach_clinical(None, [pd.DataFrame({"sample": NAMES, **columns}).astype("str")], choices=choices)


def coded(event, other):
    return [event if died else other for died in DIED]


def named(*names):
    return Cohort(name="Simulated", samples=pd.DataFrame(index=pd.Index(names, name="sample")))


def assert_survival(cohort, endpoint="OS", tolerance=1e-9):
    np.testing.assert_allclose(cohort.samples[f"{endpoint}_months"], MONTHS, atol=tolerance)
    assert cohort.samples[f"{endpoint}_event"].tolist() == DIED


@pytest.mark.parametrize(
    ("name", "event", "other"),
    [
        ("os_event", 1, 0),
        ("OS", 1.0, 0.0),
        ("status", 2, 1),
        ("Died", "Yes", "no"),
        ("vital_status", "Dead", "Alive"),
        ("OS_STATUS", "1:DECEASED", "0:LIVING"),
        ("overall_event (death from any cause)", "death", "no death"),
        ("censored", 0, 1),
        ("Alive", False, True),
        ("Status (1=dead, 2=alive)", 1, 2),
        ("OS_censor", "event", "censored"),
        ("Vital status", "not censored", "censored"),
        ("Vital status", "0: Dead", "1: Alive"),
        ("Vital status", "2: Dead", "1: Alive"),
        ("Vital status", "Non-cancer death", "Alive without disease"),
        ("OS event (1=yes, 2=no)", 1, 2),
        ("Death (0=yes, 1=no)", 0, 1),
        ("Alive (1=yes, 2=no)", 2, 1),
        ("OS event (1=present, 0=absent)", 1, 0),
    ],
)
def test_status_in_its_usual_spellings(name, event, other):
    assert_survival(read({"os_months": MONTHS, name: coded(event, other)}))


@pytest.mark.parametrize(
    ("name", "factor"),
    [
        ("os_days", 30.4375),
        ("OS (years)", 1 / 12),
        ("osMo", 1),
        ("OS.time", 30.4375),
        ("time", 1),
        ("OS (months from day of surgery)", 1),
        ("Follow-up (weeks)", 365.25 / 84),
    ],
)
def test_unit_from_the_name_or_from_values_that_leave_no_doubt(name, factor):
    assert_survival(read({name: np.multiply(MONTHS, factor), "vital status": coded("dead", "alive")}))


@pytest.mark.parametrize(
    "spell", [lambda x: f"{x:,.2f}", lambda x: f"{x:.2f}".replace(".", ","), lambda x: f"{x:,.0f}".replace(",", ".")]
)
def test_thousands_separators_and_decimal_commas(spell):
    cohort = read({"os_days": [spell(m * 30.4375) for m in MONTHS], "os_event": DIED})
    assert_survival(cohort, tolerance=1e-3 if "," in spell(1000.5) else 0.5 / 30)


@pytest.mark.parametrize(
    ("columns", "keyword", "answer"),
    [
        ({"OS_time": np.divide(MONTHS, 12), "OS_event": DIED}, "unit", "years"),
        ({"OS_months": MONTHS, "OS_cens": coded(0, 1)}, "event", 0),
        ({"OS_months": MONTHS, "OS_event": [1, 0, 2, 0, 0, 2]}, "event", [1, 2]),
        ({"OS_months": MONTHS, "Died": coded(1, 2)}, "event", 1),
        ({"OS_months": MONTHS, "code": DIED}, "status", "code"),
    ],
)
def test_an_ambiguous_endpoint_is_left_out_until_settled(columns, keyword, answer):
    cohort = read(columns)
    assert cohort.endpoints == ()
    with pytest.raises(InputError, match=rf"left out.*choices=.*'{keyword}'"):
        require_endpoint(cohort, "OS")
    assert_survival(read(columns, OS={keyword: answer}))


def test_death_and_follow_up_columns_with_a_contradiction():
    days = np.multiply(MONTHS, 30.4375)
    cohort = read(
        {
            "vital_status.demographic": coded("Dead", "Alive"),
            "days_to_death.demographic": [days[0], 99, days[2], "'--", "'--", days[5]],
            "days_to_last_follow_up.diagnoses": [5, days[1], "'--", days[3], days[4], 0],
        }
    )
    assert_survival(cohort)
    assert any("S2 had no event" in note for note in cohort.notes)
    assert cohort.clinical_columns == ()


def dated(form, start):
    ends = pd.Timestamp(start) + pd.to_timedelta(np.multiply(MONTHS, 30.4375).round(), unit="D")
    return {
        "Date of surgery": [pd.Timestamp(start).strftime(form)] * 6,
        "Date of death": ends.strftime(form).where(np.array(DIED) == 1, ""),
        "Last follow-up": ends.strftime(form).where(np.array(DIED) == 0, ""),
    }


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%Y", "%d%b%Y", "%Y-%m-%d %H:%M:%S"]
)
def test_time_from_dates(form):
    assert_survival(read(dated(form, "2010-03-04")), tolerance=0.02)


def test_dates_that_read_either_way_are_asked_about():
    columns = {"surgery date": ["01/02/2010"] * 6, "last seen": ["01/05/2011"] * 6, "status": coded("dead", "alive")}
    with pytest.raises(InputError, match="day_first"):
        require_endpoint(read(columns), "OS")
    assert read(columns, OS={"day_first": True}).samples["OS_months"].iloc[0] == pytest.approx(454 / 30.4375)


@pytest.mark.parametrize(
    ("endpoint", "event", "other"),
    [
        ("RFS", "Recurrence", "No evidence of disease"),
        ("RFS", "Recurrence", "no known recurrence"),
        ("RFS", "Alive with disease", "Free of disease"),
        ("RFS", "Dead of disease", "Died without recurrence"),
        ("DFS", "Died without recurrence", "No evidence of recurrence or progression"),
        ("DSS", "Dead of disease", "Non-cancer death"),
        ("DSS", "Cancer death", "Dead, NED"),
        ("DSS", "1:DEAD WITH TUMOR", "0:ALIVE OR DEAD TUMOR FREE"),
    ],
)
def test_status_words_are_read_for_their_endpoint(endpoint, event, other):
    assert_survival(read({f"{endpoint} months": MONTHS, f"{endpoint} status": coded(event, other)}), endpoint)


EARLIER, RELAPSED = np.divide(MONTHS, 2), [1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize(
    "columns",
    [
        {"Event-free survival (months)": EARLIER, "Event-free survival status": RELAPSED, "OS months": MONTHS},
        {"Tumor-free survival (months)": EARLIER, "Overall survival (months)": MONTHS},
        {"DFS months": EARLIER, "Follow-up months": MONTHS},
        {"Time (months)": MONTHS, "Recurrence": RELAPSED},
        {"Recurrence": RELAPSED, "Months to recurrence": [5, 9, "", "", "", ""], "Follow-up (months)": MONTHS},
        {"5-year OS time": MONTHS},
    ],
)
def test_dead_and_alive_make_overall_survival_whatever_stands_beside_them(columns):
    cohort = read(columns | {"Status": coded("Dead", "Alive")})
    assert_survival(cohort)
    assert all(cohort.samples[f"{name}_event"].tolist() == RELAPSED for name in cohort.endpoints[1:])


def test_another_endpoint_is_not_renamed():
    columns = {"Metastasis-free survival (months)": MONTHS, "Metastasis-free survival status": DIED}
    cohort = read(columns)
    assert cohort.endpoints == cohort.clinical_columns == ()
    assert "Metastasis-free survival (months)" in cohort.notes[-1]
    assert_survival(read(columns, RFS=dict(zip(("time", "status"), columns, strict=True))), "RFS")


def test_a_flag_that_could_belong_to_either_time_is_asked_about():
    assert read({"DFS months": EARLIER, "Follow-up months": MONTHS, "Status": DIED}).endpoints == ()


@pytest.mark.parametrize(
    "header",
    [
        "Sample,DFS months,Status,OS months,Status",
        ",Disease-free survival,,Overall survival,\nSample,Months,Event,Months,Event",
        "Sample,Disease-free survival,,Overall survival,\n,Months,Event,Months,Event",
        ",Disease-free survival,,Overall survival,\nSample,Time in months,Event,Months,Dead",
        "Colon study,,,,\nSample,DFS,,OS,\n,Months,Event,Months,Event",
    ],
)
def test_repeated_and_merged_headings(header, tmp_path):
    rows = pd.DataFrame(zip(NAMES, EARLIER, RELAPSED, MONTHS, DIED, strict=True)).to_csv(header=False, index=False)
    (tmp_path / "sheet.csv").write_text(f"{header}\n{rows}")
    cohort = engine.load_cohort(clinical=tmp_path / "sheet.csv")
    assert_survival(cohort)
    assert cohort.samples["DFS_event"].to_dict() == dict(zip(NAMES, RELAPSED, strict=True))


@pytest.mark.parametrize("filler", ["-", "alive", "n/a"])
def test_a_word_in_place_of_a_date_of_death(filler):
    columns = dated("%Y-%m-%d", "2010-03-04")
    columns["Date of death"] = [date or filler for date in columns["Date of death"]]
    assert_survival(read(columns), tolerance=0.02)


def test_one_date_for_death_or_last_follow_up():
    start, *ends = dated("%Y-%m-%d", "2010-03-04").values()
    columns = {"Surgery date": start, "Date of death or last follow-up": ends[0] + ends[1]}
    assert_survival(read(columns | {"Status": coded("Dead", "Alive")}), tolerance=0.02)


@pytest.mark.parametrize("status", [{}, {"vital_status": coded("Dead", "Alive")}])
def test_zero_days_to_death_for_the_living(status):
    days = np.multiply(MONTHS, 30.4375)
    assert_survival(read({"days_to_death": days * DIED, "days_to_last_followup": days - days * DIED, **status}))


def test_one_slip_does_not_decide_the_unit():
    months = read({"OS_time": [999, *MONTHS[1:]], "OS_event": DIED}).samples["OS_months"]
    assert months.dropna().tolist() == MONTHS[1:]
    assert read({"OS_time": [734, *MONTHS[1:]], "OS_event": DIED}).endpoints == ()
    assert read({"OS_months": np.multiply(MONTHS, 30), "OS_event": DIED}).endpoints == ()


def test_a_row_for_each_visit_keeps_the_deaths():
    visits = {"sample": NAMES * 2, "Follow-up (months)": [*EARLIER, *MONTHS], "Status": [0] * 6 + DIED}
    assert_survival(attach_clinical(None, [pd.DataFrame(visits)]))


def test_negative_and_infinite_times_are_excluded_and_counted():
    cohort = read({"os_months": [-1, "-Inf", "Inf", 0, 5, "soon"], "os_event": DIED})
    assert cohort.samples["OS_months"].dropna().tolist() == [0, 5]
    notes = " ".join(cohort.notes)
    assert "1 sample with a negative time" in notes and "2 samples with an infinite time" in notes
    assert "1 sample with no readable time" in notes


def test_times_of_the_dead_alone_make_no_endpoint():
    cohort = read({"days_to_death": coded(400, ""), "vital_status": coded("dead", "alive")})
    with pytest.raises(InputError, match="No time is given for any patient without the event"):
        require_endpoint(cohort, "OS")


def test_endpoints_do_not_borrow_from_each_other_or_from_lookalikes():
    cohort = read({"os_months": MONTHS, "os_event": DIED, "pfs_months": MONTHS, "msi status": DIED, "in_pfs": DIED})
    assert cohort.endpoints == ("OS",)
    assert "msi status" in cohort.clinical_columns


def test_columns_are_typed_under_their_own_names():
    cohort = read(
        {
            "age": ["61", " 70 ", "[Not Available]", "55", "-", "48"],
            "sex": ["Male", "male", "Male", "Female", "NA", "Female"],
            "site code": ["007", "010", "007", "010", "007", "010"],
            "therapy": ["None", "5-FU", "None", "None", "5-FU", "5-FU"],
        }
    )
    assert cohort.samples["age"].dropna().tolist() == [61, 70, 55, 48]
    assert cohort.samples["sex"].value_counts().to_dict() == {"Male": 3, "Female": 2}
    assert set(cohort.samples["site code"]) == {"007", "010"}
    assert cohort.samples["therapy"].count() == 6


def test_a_letter_beside_its_word_is_one_level():
    assert read({"sex": ["M", "Male", "F", "female", "male", "Male"]}).samples["sex"].value_counts().to_dict() == {
        "Male": 4,
        "female": 2,
    }


def test_normal_tissue_is_not_counted_in_survival():
    cohort = read({"os_months": MONTHS, "os_event": DIED, "tissue": ["normal", *["tumour"] * 5]})
    assert any("2 events in 5 samples" in note for note in cohort.notes)


def test_stage_spellings():
    spelt = pd.Series(
        ["Stage IA", "2", "3.0", "iiib", "pIV", "stage 4a", "Ⅱ", "Dukes C", "0", "III/IV", "X"], name="stage"
    )
    assert as_stage(spelt).dropna().tolist() == ["I", "II", "III", "III", "IV", "IV", "II", "III"]
    cohort = read({"T stage": [4] * 6, "AJCC stage": ["IIA", "IIB", "I", "IV", "III", "III"]})
    assert cohort.samples["stage"].min() == "I" and cohort.samples["stage"].cat.ordered


@pytest.mark.parametrize(
    ("name", "offered", "match"),
    [
        ("X1b", ["1b", "2b"], "1b"),
        ("p.01.t", ["P-01 T"], "P-01 T"),
        ("007", ["7", "70"], "7"),
        ("GSM1_tumour.CEL.gz", ["GSM1", "GSM11"], "GSM1"),
        ("a-1", ["a-1", "A.1"], "a-1"),
        ("a_1", ["a-1", "A.1"], None),
        ("TCGA.AA.3492.01A.01R.0821.07", ["TCGA-AA-3492", "TCGA-AA-3492-11A", "TCGA-AA-3492-01"], "TCGA-AA-3492-01"),
        ("TCGA-AA-3492-01B", ["TCGA-AA-3492-01A", "TCGA-AA-3492-01B-02D"], "TCGA-AA-3492-01B-02D"),
        ("TCGA-AA-3492-01", ["tcga-aa-3492"], "tcga-aa-3492"),
        ("TCGA-AA-3492", ["TCGA-AA-3492-11A", "TCGA-AA-3492-06A", "TCGA-AA-3492-01A"], "TCGA-AA-3492-01A"),
        ("TCGA-AA-3492-01", ["TCGA-AA-3492-11"], None),
    ],
)
def test_name_matching(name, offered, match):
    assert match_names([name], offered)["match"].get(name) == match


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.permutations(range(6)), st.permutations(range(4)), st.booleans())
def test_order_of_rows_and_columns_never_matters(rows, columns, indexed):
    sheet = pd.DataFrame({"tube": NAMES, "age": range(6), "os_months": MONTHS, "os_event": DIED}).iloc[rows, columns]
    assert_survival(attach_clinical(named(*NAMES), [sheet.set_index("tube") if indexed else sheet]))


def test_numbered_samples_are_not_matched_to_a_measurement():
    sheet = pd.DataFrame({"nodes": [1, 2, 3], "ID": [3, 1, 9], "age": [50, 60, 70]})
    ages = attach_clinical(named("1", "2", "3"), [sheet]).samples["age"]
    assert ages.dropna().to_dict() == {"1": 60, "3": 50}


def numbered_sheet(counter, names):
    sheet = pd.DataFrame({names: range(1, 7), "os_months": MONTHS, "os_event": DIED}).sort_values("os_months")
    sheet.insert(0, counter, range(1, 7))
    return attach_clinical(named(*"123456"), [sheet])


@pytest.mark.parametrize("headings", [("", "Sample"), ("ID", "Sample"), ("No.", "Sample ID")])
def test_row_numbers_are_not_taken_for_numbered_samples(headings):
    assert_survival(numbered_sheet(*headings))


@pytest.mark.parametrize("first", ["No", "", "ID"])
def test_numbered_samples_are_not_joined_on_a_count(first):
    sheet = {first: range(1, 7), "No. of nodes": [6, 5, 4, 3, 2, 1], "os_months": MONTHS, "os_event": DIED}
    assert_survival(attach_clinical(named(*"123456"), [pd.DataFrame(sheet)]))


def test_a_relapse_on_day_zero_is_a_relapse():
    cohort = read({"days to relapse": [0, "", 90, "", "", 40], "days to last follow-up": [400] * 6})
    assert cohort.samples["RFS_event"].tolist() == DIED


def test_three_decimals_are_not_thousands():
    assert read({"CEA": ["100", "100", "44.911", "3.120", "7.250", "9.001"]}).samples["CEA"].max() == 100


@pytest.mark.parametrize("title", ["Colon cohort,,Updated in May", ",Follow-up data,"])
def test_a_title_is_not_taken_for_a_merged_heading(title, tmp_path):
    rows = pd.DataFrame({"Sample": NAMES, "Time": MONTHS, "Status": DIED}).to_csv(index=False)
    (tmp_path / "sheet.csv").write_text(f"{title}\n{rows}")
    assert_survival(engine.load_cohort(clinical=tmp_path / "sheet.csv"))


@pytest.mark.parametrize("headings", [("ID", "Patient"), ("No.", "Study ID"), ("", "Patient")])
def test_two_numberings_that_disagree_are_refused(headings):
    with pytest.raises(InputError, match="each hold those numbers"):
        numbered_sheet(*headings)


def test_a_further_sheet_leaves_a_settled_endpoint_as_it_is():
    cohort = read({"OS time": np.multiply(MONTHS, 30.4375), "OS status": coded(0, 1)}, OS={"event": 0})
    assert_survival(attach_clinical(cohort, [pd.DataFrame({"sample": NAMES, "age": range(6)})]))


@pytest.mark.parametrize(
    "columns",
    [
        {"RFS status": ["Relapse", "No relapse"] * 10 + ["Dead"]},
        {"RFS event (0=censored, 1=relapse, 2=death)": [0, 1] * 10 + [2]},
    ],
)
def test_a_few_deaths_in_a_relapse_status_are_asked_about(columns):
    sheet = pd.DataFrame({"sample": [f"S{i}" for i in range(21)], "RFS months": 10.5, **columns})
    assert attach_clinical(None, [sheet]).endpoints == ()


def test_a_status_that_tells_the_cause_serves_the_only_time():
    assert_survival(read({"DSS months": MONTHS, "Status": coded("Dead of disease", "Dead of other cause")}), "DSS")


@pytest.mark.parametrize("name", ["Pat ID", "PID", "MRN", "USUBJID", "patient id:ch1"])
def test_patient_columns(name):
    assert read({name: list("aabbcc")}).patients.nunique() == 3


def test_a_patient_is_represented_by_the_primary_tumour():
    columns = {"patient": list("aabbcc"), "Type": ["Met", "Primary"] * 3, "arm": list("xxyyxx")}
    cohort = read(columns | {"os_months": MONTHS, "os_event": DIED})
    assert list(engine.compare_survival(cohort, "arm").patients.table.index) == ["S2", "S4", "S6"]


def test_levels_keep_their_meaning():
    sheet = {"batch": [20190301, 20190302] * 7, "cluster": [*range(7)] * 2, "mets": ["None", "1"] * 7}
    cohort = attach_clinical(None, [pd.DataFrame({"sample": [f"S{i}" for i in range(14)], **sheet})])
    for name, cells in sheet.items():
        assert as_grouping(cohort, name).labels.tolist() == list(map(str, cells))


def test_names_of_people_are_no_clinical_columns():
    assert read({"Name": list("aabbcc"), "Pathology": list("uvwxyz"), "arm": list("xxxyyy")}).clinical_columns == (
        "arm",
    )


def test_a_sheet_of_other_samples_is_refused_with_examples():
    with pytest.raises(InputError, match=r"None of the 6 samples.*S1.*P-001"):
        attach_clinical(named(*NAMES), [pd.DataFrame({"id": ["P-001", "P-002"], "age": [1, 2]})])


def test_barcodes_give_patients_and_set_normals_aside():
    cohort = attach_clinical(named("TCGA.AA.0001.01A", "TCGA.AA.0001.11A", "TCGA.AA.0001.06A"), [])
    assert set(cohort.samples["patient"]) == {"TCGA-AA-0001"}
    assert list(cohort.tumours.samples.index) == ["TCGA.AA.0001.01A", "TCGA.AA.0001.06A"]


def test_a_normal_like_subtype_is_not_normal_tissue():
    assert not read({"type": coded("Normal", "Basal"), "tissue": coded("normal-like tumour", "tumour")}).is_normal.any()
    assert read({"Group": coded("Normal", "Tumor")}).is_normal.sum() == 3
    assert (
        read({"T/N": coded("N", "T")}).is_normal.sum()
        == read({"tissue:ch1": coded("normal", "crc")}).is_normal.sum()
        == 3
    )
    assert not read({"Tissue": coded("Tumour (adjacent normal available)", "Tumour")}).is_normal.any()


@pytest.mark.parametrize("with_matrix", [True, False])
def test_cbioportal_patient_file_joins_through_the_sample_file(with_matrix):
    patients = pd.DataFrame(
        {"PATIENT_ID": list("fedcba"), "OS_MONTHS": MONTHS[::-1], "OS_STATUS": coded("1:DECEASED", "0:LIVING")[::-1]}
    )
    samples = pd.DataFrame({"PATIENT_ID": list("abcdef"), "SAMPLE_ID": NAMES})
    cohort = attach_clinical(named(*NAMES) if with_matrix else None, [patients, samples])
    assert_survival(cohort)
    assert cohort.patients.tolist() == list("abcdef")


def test_tcga_follow_up_and_drug_tables_bring_the_patient_table_up_to_date():
    a, b, key = "TCGA-AA-0001", "TCGA-AA-0002", "bcr_patient_barcode"
    columns = [key, "vital_status", "last_contact_days_to", "death_days_to"]
    none = "[Not Applicable]"
    patients = pd.DataFrame(
        [columns, ["CDE_ID:1"] * 4, [a, "Alive", "30", none], [b, "Alive", "60", none]], columns=columns
    )
    visits = pd.DataFrame(
        [[a, "Dead", none, "700"], [a, "Alive", "400", none], [b, "Alive", "1200", none], [b, "Alive", "900", none]],
        columns=columns,
    )
    drugs = pd.DataFrame({key: [a, a], "drug": ["Oxaliplatin", "5-FU"]})
    for sheets in ([patients, visits, drugs], [drugs, visits, patients]):
        samples = attach_clinical(named(f"{a}-01A", f"{b}-01A"), sheets).samples
        assert (samples["OS_months"] * 30.4375).round().tolist() == [700, 1200]
        assert samples["OS_event"].tolist() == [1, 0]
        assert samples["drug"].dropna().tolist() == ["5-FU; Oxaliplatin"]


def test_rows_that_disagree_on_survival_give_none():
    sheet = pd.DataFrame({"sample": ["S1", "S1", "S2", "S2"], "os_months": [5, 9, 7, 7], "os_event": [1, 0, 1, 1]})
    assert attach_clinical(None, [sheet]).samples["OS_months"].dropna().to_dict() == {"S2": 7}


def test_a_later_sheet_corrects_a_loaded_cohort():
    cohort = read({"os_months": [1] * 6, "os_event": DIED, "stage": [1, 2, 3, 4, 1, 2]})
    corrected = attach_clinical(cohort, [pd.DataFrame({"sample": NAMES, "os_months": MONTHS, "os_event": DIED})])
    assert_survival(corrected)
    assert corrected.samples["stage"].equals(cohort.samples["stage"])
    assert corrected.clinical_columns == ("stage",)


@pytest.mark.parametrize(
    "choices",
    [
        {"os": {}},
        {"OS": {"units": "days"}},
        {"OS": {"unit": "hours"}},
        {"OS": {"time": "absent"}},
        {"stage_column": "absent"},
        {"sample_column": "absent"},
    ],
)
def test_wrong_choices_are_refused(choices):
    with pytest.raises(InputError):
        read({"os_months": MONTHS, "os_event": DIED}, **choices)


def test_the_templates_load():
    cohort = engine.load_cohort(ASSETS / "templates/matrix.csv", clinical=ASSETS / "templates/clinical.csv")
    assert cohort.values.shape == (5, 4) and cohort.endpoints == ("OS", "RFS")
    assert cohort.samples["RFS_event"].dropna().tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("path", "endpoint", "samples", "usable", "events", "normals"),
    [
        ("files/cbioportal_clinical_patients.txt", "OS", 841, 808, 87, 0),
        ("files/xena_TCGA-COAD.survival.tsv", "OS", 530, 530, 113, 77),
        ("files/clinical_tcga_laml_annot.tsv", "OS", 200, 188, 122, 0),
        ("cohorts/colorectal/tables/gse37892_clinical.tsv", "RFS", 130, 130, 37, 0),
        ("cohorts/colorectal/tables/tcga_cdr_coadread.tsv", "PFS", 629, 628, 162, 0),
        ("cohorts/colorectal/GSE24550/samples.tsv", "DFS", 90, 77, 19, 13),
        ("cohorts/ovarian/GSE14764/samples.tsv", "OS", 41, 41, 13, 0),
    ],
)
def test_real_sheets(shared, path, endpoint, samples, usable, events, normals):
    cohort = engine.load_cohort(clinical=shared / path)
    event = cohort.samples[f"{endpoint}_event"]
    assert (len(cohort), event.count(), event.sum(), cohort.is_normal.sum()) == (samples, usable, events, normals)


def test_gse14333s_censoring_flag_is_asked_about(shared):
    path = shared / "cohorts/colorectal/tables/gse14333_clinical.tsv"
    with pytest.raises(InputError, match="DFS_Cens"):
        engine.compare_survival(engine.load_cohort(clinical=path), by="stage", endpoint="DFS")
    samples = engine.load_cohort(clinical=path, choices={"DFS": {"event": 0}}).samples
    assert (samples["DFS_event"].count(), samples["DFS_event"].sum()) == (226, 50)
