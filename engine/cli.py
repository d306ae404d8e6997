"""The `subtype-explorer` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import ForcibleError, InputError
from .version import VERSION

if TYPE_CHECKING:
    from .cohort import Cohort
    from .model import Model

APP = Path(__file__).resolve().parent.parent / "app.py"
REFUSED = 2


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="subtype-explorer",
        description="Molecular subtypes and survival. With no command, start the dashboard; Streamlit's "
        "options, such as --server.port 8600, are passed on.",
    )
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(title="commands", required=True)

    files = argparse.ArgumentParser(add_help=False)
    files.add_argument("matrix", type=Path, nargs="+", help="an expression matrix, or a file for each sample")
    files.add_argument("--clinical", type=Path, action="append", metavar="SHEET", help="may be repeated")
    files.add_argument("--scale", help="what the values are, if it is not to be recognised")
    calling = argparse.ArgumentParser(add_help=False)
    calling.add_argument("--method", help="a method's name, or a saved model's file")
    calling.add_argument("--force", action="store_true", help="override a refusal that allows it")

    classify = commands.add_parser("classify", parents=[files, calling], help="call subtypes, as CSV")
    classify.add_argument("--out", type=Path, help="default: standard output")
    classify.set_defaults(run=_classify)

    report = commands.add_parser("report", parents=[files, calling], help="write the standard report, as HTML")
    report.add_argument("--out", type=Path, default=Path("report.html"))
    report.add_argument("--anonymous", action="store_true", help="replace the names of samples by numbers")
    report.set_defaults(run=_report)

    train = commands.add_parser("train", parents=[files], help="train a classifier on a column of the sheet")
    train.add_argument("--by", required=True, metavar="COLUMN", help="the column that holds the labels")
    train.add_argument("--kind", choices=["forest", "centroids", "template"], default="forest")
    train.add_argument("--out", type=Path, required=True, help="the model's file, for classify --method")
    train.set_defaults(run=_train)

    download = commands.add_parser("download", help="get all published files, for offline use")
    download.set_defaults(run=_download)
    return parser


def _tell(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def _cohort(options: argparse.Namespace) -> "Cohort":
    from .prepare.load import load_cohort

    matrix = options.matrix if len(options.matrix) > 1 else options.matrix[0]
    return load_cohort(matrix, clinical=options.clinical, scale=options.scale)


def _method(name: str) -> "str | Model":
    """A method's name or a saved model, checked before any large file is read."""
    from .classifiers.table import METHODS, find_method
    from .model import Model

    saved = name.lower() not in METHODS and Path(name).is_file()
    find_method(method := Model.from_bytes(Path(name).read_bytes()) if saved else name)
    return method


def _classify(options: argparse.Namespace) -> None:
    from .classifiers.classify import calls_table, classify
    from .share.csv_file import to_csv

    method = _method(options.method or "cms")
    cohort = _cohort(options)
    calls = classify(cohort, method, force=options.force)
    content = to_csv(calls_table(calls)).encode()
    if options.out:
        options.out.write_bytes(content)
    else:
        sys.stdout.buffer.write(content)
    _tell(*cohort.notes, *calls.notes, calls.headline)


def _report(options: argparse.Namespace) -> None:
    from .classifiers.classify import classify
    from .classifiers.suggest import suggest_method
    from .prepare.load import load_cohort
    from .project import Project
    from .share.anonymity import Pseudonyms
    from .share.recipe import Call
    from .share.report import html_report
    from .share.story import standard_story

    method, cohort = options.method and _method(options.method), _cohort(options)
    settings = {"method": method or suggest_method(cohort).method or "cms", "force": options.force}
    calls = classify(cohort, **settings)
    files = [list(map(str, paths or ())) for paths in (options.matrix, options.clinical)]
    made = [
        Call(load_cohort, (files[0],), {"clinical": files[1], "scale": options.scale}, cohort),
        Call(classify, (cohort,), settings, calls),
    ]
    pins = standard_story(cohort, calls, Project(), made)
    title = cohort.name
    if options.anonymous:
        numbers = Pseudonyms([cohort])
        pins, title = [numbers.pin(pin) for pin in pins], numbers.text(title)
    options.out.write_text(html_report(pins, title), encoding="utf-8")
    _tell(*cohort.notes, *calls.notes, calls.headline, f"Wrote {options.out}.")


def _train(options: argparse.Namespace) -> None:
    from .classifiers.performance import train_classifier

    cohort = _cohort(options)
    trained = train_classifier(cohort, options.by, kind=options.kind)
    options.out.write_bytes(trained.model.to_bytes())
    _tell(*cohort.notes, *trained.notes, trained.confusion.to_string(), trained.headline, f"Wrote {options.out}.")


def _download(options: argparse.Namespace) -> None:
    from .resources import download_all

    paths = download_all(progress=lambda share, step: _tell(step))
    _tell(f"All {len(paths)} published files are on this machine.")


def _serve(options: Sequence[str]) -> int:
    command = [sys.executable, "-m", "streamlit", "run", str(APP), *options]
    if os.name == "posix":
        os.execv(command[0], command)  # so that signals reach the server itself
    import subprocess

    return subprocess.call(command)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("--") and "." in arguments[0]):
        return _serve(arguments)
    options = _parser().parse_args(arguments)
    if (out := getattr(options, "out", None)) and out.resolve() in {
        path.resolve()
        for path in [*options.matrix, *(options.clinical or []), Path(getattr(options, "method", None) or "")]
    }:
        _tell(f"{out} is one of the input files. Give --out another name.")
        return REFUSED
    try:
        options.run(options)
    except InputError as refusal:
        _tell(str(refusal) + " (To force it, add --force.)" * isinstance(refusal, ForcibleError))
        return REFUSED
    except OSError as error:
        _tell(f"{error.filename or 'The output'}: {error.strerror}.")
        return REFUSED
    return 0
