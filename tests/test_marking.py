import csv
import io
import json

import psutil
import pytest

from course.cli import main
from course.exercises import marking

START = "from course.exercises import check"
RIGHT = 'check("3.1", {"near": 0.9, "far": 0.81, "action when near": "run"})'
WRONG = 'verdict = check("3.2", lambda *_: "shoot")'
BLANK = 'check("3.3", ...)'


def notebook(path, *sources):
    cells = [{"cell_type": "markdown", "source": ['check("4.1", 0)']}]
    cells += [{"cell_type": "code", "source": source.splitlines(True)} for source in sources]
    path.write_text(json.dumps({"cells": cells}))
    return path.name


def marks(capsys, *arguments):
    status = main(["check", "--csv", *arguments])
    return status, list(csv.DictReader(io.StringIO(capsys.readouterr().out)))


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_notebook_gets_its_own_row(tmp_path, capsys):
    (tmp_path / "helper.py").write_text("NEAR = 0.9")
    (tmp_path / "broken.ipynb").write_text('{"cells": [')
    names = [
        notebook(
            tmp_path / "=1+1 김.ipynb",
            f"%matplotlib inline\n{START}\nfrom helper import NEAR",
            RIGHT.replace("0.9,", "NEAR,"),
            "input()",
            WRONG,
            BLANK,
        ),
        notebook(tmp_path / "crash.ipynb", START, RIGHT, "import os; os._exit(0)", WRONG),
        notebook(tmp_path / "other.ipynb", "1 + 1"),
        "broken.ipynb",
        "missing.ipynb",
    ]
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, (good, crash, *others) = marks(capsys, *names)
    assert status == 1 and {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert list(good.values())[:7] == [
        "'=1+1 김.ipynb",
        "3",
        "1",
        "3",
        "right",
        "wrong",
        "not attempted",
    ]
    assert good["trouble"].startswith("cell 4 raised EOFError")
    assert list(crash.values())[4:] == ["right", "not run", "not run", "crashed, in cell 4"]
    for row, cause in zip(others, ["none of the", "damaged", "No such file"], strict=True):
        assert cause in row["trouble"] and row["passed"] == ""


def test_a_hang_is_stopped_with_all_that_it_started(tmp_path, capsys):
    hang = """import subprocess, sys
open("pid", "w").write(str(subprocess.Popen([sys.executable, "-c", "while 1: pass"]).pid))
while True: print("x" * 1000)"""
    name = notebook(tmp_path / "hang.ipynb", START, RIGHT, hang, BLANK)
    status, (row,) = marks(capsys, name, "--limit", "20")
    assert (status, row["passed"], row["trouble"]) == (1, "1", "stopped after 20 s, in cell 4")
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_notebook_that_eats_memory_is_stopped(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(marking, "MAX_MEMORY", 1_000_000_000)
    greedy = "import time\nhoard = b'x' * 10**9\ntime.sleep(200)"
    _, (row,) = marks(capsys, notebook(tmp_path / "greedy.ipynb", START, RIGHT, greedy))
    assert row["trouble"] == "stopped at 1 GB of memory, in cell 4"


def test_the_table_and_the_help(tmp_path, capsys):
    name = notebook(
        tmp_path / "a.ipynb", START, WRONG.replace("3.2", "3.1"), RIGHT, "raise OSError('\\x1b[2J')"
    )
    assert main(["check", name]) == 0
    heading, row = capsys.readouterr().out.splitlines()
    assert row.index("right") == heading.index("exercise 1") and "\x1b" not in row
    with pytest.raises(SystemExit):
        main(["check", "--help"])
    assert "runs each notebook's code" in " ".join(capsys.readouterr().out.split())
