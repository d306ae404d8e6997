#!/usr/bin/env python3
"""Set up a private environment in .venv if need be, then start the dashboard.

python3 start.py [Streamlit's options]      python3 start.py test [pytest's options]
"""

import hashlib
import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def set_up(*, testing: bool) -> None:
    tools = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["dev"] * testing
    wanted = hashlib.sha256((ROOT / "requirements.txt").read_bytes() + " ".join(tools).encode()).hexdigest()
    done = ENVIRONMENT / f"installed-{wanted[:12]}"
    if not done.exists():
        print("Setting up. This takes a few minutes, once.", flush=True)
        venv.create(ENVIRONMENT, with_pip=True)
        if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-r", str(ROOT / "requirements.txt"), *tools]):
            sys.exit("The libraries could not be installed. Check the network, and try again.")
        done.touch()


if __name__ == "__main__":
    testing = sys.argv[1:2] == ["test"]
    set_up(testing=testing)
    command = [
        PYTHON,
        "-m",
        *(["pytest", "-n", "2", "--dist", "loadgroup", *sys.argv[2:]] if testing else ["engine", *sys.argv[1:]]),
    ]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    os.chdir(ROOT if testing else Path.cwd())
    if os.name == "posix":
        os.execve(PYTHON, command, environment)
    sys.exit(subprocess.call(command, env=environment))
