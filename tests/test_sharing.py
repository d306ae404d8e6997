import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation

import engine
from engine import InputError, Project
from engine.classifiers.performance import train_classifier
from engine.cli import main
from engine.digest import digest
from engine.model import Model
from engine.prepare.layers import attach_layer
from engine.prepare.stack import stack_cohorts
from engine.share.anonymity import Pseudonyms
from engine.share.csv_file import to_csv
from engine.share.deck import deck
from engine.share.methods import PREAMBLE, methods_paragraph, script
from engine.share.project_file import project_bytes
from engine.share.recipe import Call
from engine.share.report import html_report
from engine.share.stale_pins import after_change
from engine.share.story import standard_story
from engine.share.workbook import workbook

FORMAT_1 = Path(__file__).parent / "data" / "format-1.subtypes"
AWKWARD = ["<img src=x onerror=alert(1)>", "=1+1", "**bold** [a](b)", 'Zoë "Q"', "肿瘤一", "</script>"]


def story_of(cohort, project):
    calls = Call(engine.classify, (cohort,), {}).made()
    return standard_story(cohort, calls.value, project, [calls]), calls.value


@pytest.fixture(scope="module")
def project():
    example = engine.example_cohort()
    names = dict(zip(example.samples.index, AWKWARD, strict=False))
    values, sheet = example.values.iloc[::4, :80].rename(columns=names), example.samples[:80].rename(index=names)
    cohort = engine.load_cohort(np.rint(2**values - 1), clinical=sheet, name="Mine")
    cohort = attach_layer(cohort, pd.DataFrame({"KRAS": ["WT", "G12D"] * 40}, sheet.index))
    held = Project(
        cohorts={"Mine": cohort}, settings={"cohort": "Mine", "by cohort": {"Mine": {"filters": {"age": [40.0, 80.0]}}}}
    )
    held.pins, calls = story_of(cohort, held)
    both = stack_cohorts([cohort, replace(example.subset(example.samples.index[-3:]), name="Other")])
    held.cohorts[both.name], held.groupings = both, {"Mine": {"CMS": calls}}
    held.models["Model"] = train_classifier(cohort, calls, kind="template").model
    return held


def test_a_project_reopens_whole(project, tmp_path):
    engine.save_project(project, tmp_path / "mine.subtypes")
    assert digest(engine.open_project(tmp_path / "mine.subtypes")) == digest(project)


def test_format_1_still_opens():
    project = engine.open_project(FORMAT_1)
    cohort, calls = project.cohorts["Forty tumours"], project.groupings["Forty tumours"]["CMS"]
    assert cohort.values.shape == (1200, 40)
    assert list(cohort.layers) == ["Protein"]
    assert cohort.samples["stage"].cat.ordered
    assert engine.compare_survival(cohort, calls).logrank_p == pytest.approx(project.settings["log-rank p"], rel=1e-12)
    assert engine.classify(cohort, project.models["Mine"]).table["nearest"].notna().all()
    assert "Subtypes" in html_report(project.pins, "Old")


def rewritten(content, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(
                name, json.dumps(change(json.loads(old.read(name)))) if name.endswith(".json") else old.read(name)
            )
    return buffer.getvalue()


def test_newer_and_damaged_projects_are_refused():
    content = FORMAT_1.read_bytes()
    with pytest.raises(InputError, match="newer"):
        engine.open_project(io.BytesIO(rewritten(content, lambda header: header | {"format": 2})))
    for damaged in (b"", content[:5000], content[:9000] + b"x" + content[9001:]):
        with pytest.raises(InputError, match="damaged"):
            engine.open_project(io.BytesIO(damaged))


def scrambled(value, random):
    """The JSON with one value, somewhere, of another kind."""
    if isinstance(value, list | dict) and value and random.random() < 0.9:
        key = list(value)[random.integers(len(value))] if isinstance(value, dict) else random.integers(len(value))
        value[key] = scrambled(value[key], random)
        return value
    return [None, 7, "x", [], {}, ["array", "0.npy"], ["list", []], 1e400][random.integers(8)]


def test_scrambled_projects_and_models_raise_only_input_errors(project, rounds):
    random, refused = np.random.default_rng(0), 0
    for content, read in (
        (FORMAT_1.read_bytes(), lambda content: engine.open_project(io.BytesIO(content))),
        (
            project.models["Model"].to_bytes(),
            lambda content: engine.classify(project.cohorts["Mine"], Model.from_bytes(content)),
        ),
    ):
        for _ in range(2 * rounds):
            try:
                read(rewritten(content, lambda header: scrambled(header, random)))
            except InputError:
                refused += 1
    assert refused > rounds


def test_a_failed_save_leaves_the_old_file(project, tmp_path, monkeypatch):
    path = tmp_path / "mine.subtypes"
    path.write_bytes(b"old")
    monkeypatch.setattr("os.fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
    with pytest.raises(OSError, match="No space"):
        engine.save_project(project, path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_names_stay_text_in_every_export(project):
    page = html_report(project.pins, AWKWARD[0])
    assert "<img src=x" not in page
    assert "&lt;img src=x onerror=alert(1)&gt;" in page
    cells = [
        cell for sheet in openpyxl.load_workbook(io.BytesIO(workbook(project.pins))) for row in sheet for cell in row
    ]
    assert set(AWKWARD) <= {cell.value for cell in cells}
    assert "f" not in {cell.data_type for cell in cells}
    tables = [
        shape.table
        for slide in Presentation(io.BytesIO(deck(project.pins, "Title", {}))).slides
        for shape in slide.shapes
        if shape.has_table
    ]
    assert set(AWKWARD[1:]) <= {cell.text for table in tables for cell in table.iter_cells()}
    assert "\n'=1+1," in to_csv(project.pins[-1].table)


def test_numbers_replace_every_name(project):
    numbers = Pseudonyms(project.cohorts.values())
    pins = [numbers.pin(pin) for pin in project.pins]
    exported = html_report(pins, "Title").rpartition("</head>")[2] + "".join(to_csv(pin.table) for pin in pins)
    assert "Sample 80" in exported
    leaked = [name for name in ("TCGA-", "肿瘤", "\\u80bf", "onerror", "=1+1", "Zoë", "Zo\\u") if name in exported]
    assert not leaked


def test_pins_of_a_removed_cohort_are_numbered_too(project):
    table = Pseudonyms([], former=project.cohorts["Mine"].samples.index).pin(project.pins[-1]).table
    assert table.index.str.fullmatch(r"Sample \d+").all()


def test_the_methods_and_the_python_come_from_what_was_run(project, tmp_path, monkeypatch):
    paragraph = methods_paragraph(project.pins)
    assert all(words in paragraph for words in ("raw read counts", "checksum", "log-rank", "camera", "lifelines"))
    monkeypatch.chdir(tmp_path)
    Path("project.subtypes").write_bytes(project_bytes(project))
    made = {}
    exec(script(project.pins).replace(PREAMBLE, "import engine").replace("subtype_explorer.", ""), made)
    assert made["grouping_1"].labels.equals(project.groupings["Mine"]["CMS"].labels)
    assert any(pin.caption.startswith(made["survival_comparison_1"].headline) for pin in project.pins)


def test_a_story_on_a_saved_grouping_reads_it_from_the_project(project):
    pins = standard_story(project.cohorts["Mine"], project.groupings["Mine"]["CMS"], project, [])
    assert "grouping_1 = project.groupings['Mine']['CMS']" in script(pins)


@pytest.fixture
def files(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohort = project.cohorts["Mine"]
    cohort.counts.to_csv("counts.csv")
    cohort.samples.assign(label=project.groupings["Mine"]["CMS"].labels).to_csv("sheet.csv")


@pytest.mark.usefixtures("files")
def test_commands(project, capsys):
    assert main(["classify", "counts.csv", "--out", "calls.csv"]) == 0
    calls = pd.read_csv("calls.csv")
    assert calls.columns[:6].tolist() == ["sample", "call", "nearest", "confidence", "reason", "CMS1"]
    assert calls["nearest"].tolist() == project.groupings["Mine"]["CMS"].table["nearest"].tolist()
    assert (
        main(
            [
                "train",
                "counts.csv",
                "--clinical",
                "sheet.csv",
                "--by",
                "label",
                "--kind",
                "centroids",
                "--out",
                "mine.model",
            ]
        )
        == 0
    )
    assert main(["classify", "counts.csv", "--method", "mine.model", "--out", "again.csv"]) == 0
    assert (pd.read_csv("again.csv")["nearest"] == calls["nearest"]).mean() > 0.8
    assert main(["report", "counts.csv", "--clinical", "sheet.csv", "--out", "report.html"]) == 0
    assert "Overall survival" in Path("report.html").read_text(encoding="utf-8")
    capsys.readouterr()
    assert main(["classify", "sheet.csv"]) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_a_cohort_held_under_another_name_reopens(project):
    saved = project_bytes(Project(cohorts={"Renamed": project.cohorts["Mine"]}))
    assert engine.open_project(io.BytesIO(saved)).cohorts["Renamed"].values.equals(project.cohorts["Mine"].values)


def test_a_stage_is_not_taken_for_a_sample_of_the_same_name():
    cohort = engine.load_cohort(clinical=pd.DataFrame({"sample": ["T1", "T2", "T3", "T4"], "pT": ["T2", "T3"] * 2}))
    numbers = Pseudonyms([cohort])
    table = numbers.table(cohort.samples)
    assert table["pT"].to_dict() == {"Sample 1": "T2", "Sample 2": "T3", "Sample 3": "T2", "Sample 4": "T3"}
    assert numbers.text("T2: 2, T3: 2") == "T2: 2, T3: 2"


def test_pins_follow_a_new_name_and_say_when_their_data_changed(project):
    old, pin = project.cohorts["Mine"], next(pin for pin in project.pins if pin.title == "Overall survival")
    (renamed,) = after_change([pin], old, replace(old, name="Ours", samples=old.samples.assign(more=1.0)))
    assert renamed.caption == pin.caption
    assert "cohorts['Ours']" in script([renamed])
    (stale,) = after_change([pin], old, replace(old, samples=old.samples.assign(OS_event=1.0)))
    assert stale.caption.startswith("(Pinned before the data of Mine changed.)")
    assert "# Not computed here: 'Overall survival'" in script([stale])
