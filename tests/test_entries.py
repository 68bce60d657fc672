"""`course tournament`, against entries that are broken in the ways that learners break them."""

import json
import signal
import subprocess
import sys
import textwrap
import time

import psutil
import pytest
from distributed import LocalCluster

from course.arena import load_tournament
from course.arena.entries.keeper import Spent
from course.cli import main

pytestmark = pytest.mark.usefixtures("in_a_scratch_folder")
slow = pytest.mark.slow

HEAD = "import contextlib, ctypes, os, random, subprocess, sys, threading, time\n"
SLEEPER = "[sys.executable, '-c', 'import time; time.sleep(600)']"


@pytest.fixture
def in_a_scratch_folder(tmp_path, monkeypatch):
    (tmp_path / "entries").mkdir()
    monkeypatch.chdir(tmp_path)


def agent(body="", top="", last="return random.choice(list(position.moves()))"):
    """The body starts at line 3, if there is no `top`."""
    lines = textwrap.indent(f"{body}\n{last}".strip("\n"), "    ")
    return f"{HEAD}{top + chr(10) if top else ''}def my_agent(position):\n{lines}\n"


def write(tmp_path, entries):
    for name, source in entries.items():
        content = source if isinstance(source, bytes) else source.encode()
        (tmp_path / "entries" / (name if "." in name else f"{name}.py")).write_bytes(content)


def standings(capsys, *options):
    """The limit is far above what a busy machine needs, unless a test gives another."""
    words = ["entries", "--size=3", "--games=2", "--limit=30", "--seed=1", "--json", *options]
    assert main(["tournament", *words]) == 0
    out, err = capsys.readouterr()
    assert "no sandbox" in err and "\x1b" not in out + err
    return {row["name"]: row for row in json.loads(out)}


def tried(tmp_path, capsys, source, *options):
    write(tmp_path, {"ada": source})
    words = ["--try", "entries/ada.py", "--size=3", "--games=2", "--limit=30", "--seed=1"]
    return main(["tournament", *words, *options]), capsys.readouterr().out


def is_gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_class_with_a_broken_entry(tmp_path, capsys):
    broken = agent("raise ValueError('SECRET \\x1b[2J')")
    clean = b"\xef\xbb\xbf" + agent("print('thinking')").replace("\n", "\r\n").encode()
    write(tmp_path, {"random": agent(), "Ада Л.PY": clean, "bad": broken, "._bad.py": b"\0"})
    rows = standings(capsys, "--record=results")
    assert {name: row["forfeits"] for name, row in rows.items()} == {
        "random": 0,
        "Ада Л": 0,
        "bad": 4,
    }
    assert list(rows["bad"]) == ["name", "rating", "interval", "games", "forfeits", "trouble"]
    assert [row["trouble"] for row in rows.values()] == ["", "", "ValueError at line 3"]
    assert all(row["interval"][0] < row["rating"] < row["interval"][1] for row in rows.values())
    assert standings(capsys, "--record=results") == rows
    assert list(load_tournament("results").ratings()) == list(rows)
    assert not any(b"SECRET" in path.read_bytes() for path in (tmp_path / "results").iterdir())


@pytest.mark.parametrize(
    ("before", "after", "pairing"),
    [(3, 4, "round-robin"), (4, 3, "swiss"), (2, 5, "swiss")],
)
def test_a_late_or_withdrawn_entry_keeps_the_records_pairing(
    tmp_path, capsys, monkeypatch, before, after, pairing
):
    monkeypatch.setattr("course.cli.tournament.LARGEST_ROUND_ROBIN", 3)
    monkeypatch.setattr("course.arena.entries.entry.MOST_BYTES", 0)  # so that no process starts
    for count in before, after:
        for path in tmp_path.glob("entries/*"):
            path.unlink()
        write(tmp_path, dict.fromkeys("abcde"[:count], "pass"))
        assert main(["tournament", "entries", "--size=3", "--games=2", "--record=results"]) == 0
    assert f"{after} entries, {pairing}," in capsys.readouterr().err


def test_trying_an_entry_quotes_its_line(tmp_path, capsys):
    status, out = tried(tmp_path, capsys, agent("move = input()"))
    assert status == 1 and "EOFError" in out and "line 3: move = input()" in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "either a folder"),
        (["entries"], "two .py files"),
        (["nowhere"], "not a folder"),
        (["--try", "nothing.py"], "no file"),
    ],
)
def test_bad_input(capsys, words, cause):
    assert main(["tournament", *words]) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("wall", "cpu", "charged"),
    [(0.2, 0.04, 0.04), (0.2, 0, 0.2), (0.2, 0.2, 0.2), (0.04, 0.08, 0.04)],
    ids=["a busy machine", "sleep", "work", "two threads"],
)
def test_the_time_that_counts(wall, cpu, charged):
    assert Spent(wall, cpu).charged == pytest.approx(charged)


SPIN = "import numba\n@numba.njit\ndef spin(n):\n    while n: n = n % 7 + 1\n    return n"
QUICK = ["--limit=0.05", "--load-limit=1"]
FAULTS = {
    "syntax": ("def my_agent(position)\n", "line 1: def my_agent(position)", []),
    "utf-16": (agent().encode("utf-16"), "UTF-8", []),
    "no agent": ("my_agent = 3", "no function my_agent", []),
    "exit in loading": ("import sys\nsys.exit()", "did not load: SystemExit", []),
    "loop in loading": ("while True: print(1)", "did not load: took more than 1 s", QUICK),
    "bare except": (
        agent("while True:\n  try: time.sleep(9)\n  except: pass"),
        "took more than 0.05 s",
        QUICK,
    ),
    "njit loop": (agent("spin(1)", SPIN), "took more than 0.05 s", QUICK),
    "c call": (agent("sum(range(10**13))"), "took more than 0.05 s", QUICK),
    "slow": (agent("time.sleep(0.3)"), "took more than 0.05 s", QUICK),
    "flood": (agent("while True: os.write(1, b'x' * 9999)"), "took more than 0.05 s", QUICK),
    "os._exit": (agent("os._exit(0)"), "crashed (exit status 0)", []),
    "segfault": (agent("ctypes.string_at(0)"), "forfeited 2", []),
    "interrupt": (agent("raise KeyboardInterrupt"), "KeyboardInterrupt", []),
    "memory": (
        agent("hoard = [b'x' * 10**7 + bytes(n) for n in range(90)]; time.sleep(9)"),
        "more than 200 MB",
        ["--memory=200"],
    ),
    "no move": (agent("return (m for m in position.moves())"), "not a legal move", []),
    "mutation": (agent("position.player = 1"), "AttributeError", []),
    "garbage": (
        agent(
            "for n in range(3, 9):\n  with contextlib.suppress(OSError): os.write(n, b'[' * 10**5)"
        ),
        "forfeited 2",
        [],
    ),
}


@slow
@pytest.mark.parametrize(("source", "cause", "options"), FAULTS.values(), ids=FAULTS)
def test_a_fault_forfeits_and_leaves_no_process(tmp_path, capsys, source, cause, options):
    before = set(psutil.Process().children(recursive=True))
    status, out = tried(tmp_path, capsys, source, *options)
    assert status == 1 and "forfeited 2 of 2" in out and cause in out
    assert set(psutil.Process().children(recursive=True)) <= before


HARMLESS = {
    "numpy": agent(top="import numpy", last="return numpy.array([*position.moves()])[0]"),
    "name": agent(last="return position.name(min(position.moves())).upper()"),
    "streams": agent("os.chdir('..'); sys.stdout.close(); os.closerange(0, 3)"),
    "files": agent("open(__file__, 'w').close(); open('bob.py', 'w').close()"),
    "script": agent(top="if __name__ == '__main__': input()"),
    "thread": agent("threading.Thread(target=time.sleep, args=[600]).start()"),
}


@slow
@pytest.mark.parametrize("source", HARMLESS.values(), ids=HARMLESS)
def test_what_harms_nobody_is_no_fault(tmp_path, capsys, source):
    status, out = tried(tmp_path, capsys, source)
    assert status == 0 and "is ready" in out
    assert [path.read_text() for path in tmp_path.rglob("*.py")] == [source]


@slow
def test_a_first_move_and_compiling_in_a_later_one_are_off_the_clock(tmp_path, capsys):
    top = """
import numba
calls = []
@numba.extending.overload(time.thread_time)
def takes_long_to_compile():
    time.sleep(2)
    return lambda: 0
@numba.njit
def later():
    return time.thread_time()"""
    body = "calls.append(0)\nif len(calls) == 1: time.sleep(2)\nif len(calls) > 3: later()"
    assert tried(tmp_path, capsys, agent(body, top), "--limit=1", "--load-limit=60")[0] == 0


@slow
@pytest.mark.parametrize("fault", ["os._exit(1)", "time.sleep(600)"])
def test_a_fault_in_one_game_costs_only_that_game(tmp_path, capsys, fault):
    flag = repr(str(tmp_path / "flag"))
    body = f"calls.append(0)\nif len(calls) == 2 and not os.path.exists({flag}):\n"
    source = agent(f"{body}  open({flag}, 'w').close(); {fault}", "calls = []")
    assert "forfeited 1 of 4" in tried(tmp_path, capsys, source, "--games=4", "--limit=2")[1]


@slow
def test_an_entry_that_never_gets_to_move_is_not_started_for_ever(tmp_path, capsys):
    source = agent(
        f"with open({str(tmp_path / 'starts')!r}, 'a') as log: log.write('.')", last="os._exit(1)"
    )
    assert "forfeited 100 of 100" in tried(tmp_path, capsys, source, "--games=100")[1]
    assert len((tmp_path / "starts").read_text()) == 8


@slow
def test_an_entry_cannot_think_on_its_opponents_time(tmp_path, capsys):
    beat = repr(str(tmp_path / "beat"))
    top = (
        f"def think():\n  while not time.sleep(0.001): open({beat}, 'a').write('.')\n"
        "threading.Thread(target=think).start(); time.sleep(0.1)"
    )
    watch = f"time.sleep(0.2); size = os.stat({beat}).st_size; time.sleep(0.1)\n"
    watch += f"assert os.stat({beat}).st_size == size"
    write(tmp_path, {"ponders": agent(top=top), "watches": agent(watch)})
    assert [row["forfeits"] for row in standings(capsys).values()] == [0, 0]


@slow
@pytest.mark.parametrize("ending", ["kill", "interrupt"])
def test_nothing_outlives_the_tournament(tmp_path, ending):
    if ending == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows sends Ctrl-C only to a whole console")
    pids = tmp_path / "pids"
    daemon = f"import subprocess, sys; print(subprocess.Popen({SLEEPER}, start_new_session=True, stdout=subprocess.DEVNULL).pid)"  # noqa: E501
    body = (
        f"orphan = int(subprocess.check_output([sys.executable, '-c', {daemon!r}]))\n"
        f"print(orphan, subprocess.Popen({SLEEPER}).pid, os.getpid(), os.getppid(), os.getcwd(), "
        f"file=open({str(pids)!r}, 'w'), flush=True)\n"
        "sum(range(10**13))"
    )
    write(tmp_path, {"ada": agent(body), "bob": agent()})
    program = (
        "import signal, sys; from course.cli import main;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"  # a background job ignores it
        "sys.exit(main('tournament entries --limit 600 --record results'.split()))"
    )
    with subprocess.Popen([sys.executable, "-c", program]) as process:
        while not (pids.exists() and pids.read_text().endswith("\n")):
            assert process.poll() is None
            time.sleep(0.05)
        process.kill() if ending == "kill" else process.send_signal(signal.SIGINT)
    *family, scratch = pids.read_text().strip().split(" ", 4)
    deadline = time.monotonic() + 120
    while not all(map(is_gone, family)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert not (tmp_path / scratch).exists()
    assert not load_tournament("results").scores


@slow
def test_a_swiss_goes_on_after_entries_are_edited_added_and_removed(tmp_path, capsys):
    def files():
        return {path.name: path.read_bytes() for path in tmp_path.glob("results/*.jsonl")}

    write(tmp_path, dict.fromkeys("abcd", agent()) | {"e": "1 / 0"})
    assert standings(capsys, "--rounds=1", "--record=results")["e"]["forfeits"] >= 6
    before = files()
    (tmp_path / "entries" / "a.py").rename(tmp_path / "entries" / "f.py")
    write(tmp_path, {"e": agent()})
    rows = standings(capsys, "--rounds=1", "--record=results")
    assert sorted(rows) == [*"bcdef"] and list(load_tournament("results").ratings()) == list(rows)
    assert all(row["games"] >= 6 and not row["forfeits"] for row in rows.values())
    old = {path.name: path.read_bytes() for path in tmp_path.glob("results/superseded/*/*")}
    assert old and all("e" in name.removesuffix(".jsonl") for name in old)
    assert before.items() <= (files() | old).items()


@slow
def test_a_cluster_plays_the_same_games(tmp_path, capsys):
    hashed = agent(last="return random.choice([*{position.name(m) for m in position.moves()}])")
    write(tmp_path, {"ada": hashed, "bob": agent(), "cy": "1 / 0"})
    here = standings(capsys, "--games=6", "--workers=2")
    options = {"threads_per_worker": 1, "dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with LocalCluster(n_workers=1, **options) as cluster:
        assert standings(capsys, "--games=6", "--scheduler", cluster.scheduler_address) == here
