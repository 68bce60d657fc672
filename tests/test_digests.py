"""An edited agent never goes on from its old record, and an unedited one always does."""

import re
import sys
import textwrap

import pytest
from oracles import ROOT, run_python

from course import CourseError
from course.arena import match, random_agent
from course.arena.digests import watching
from course.games import Coins

IMPORTS = """
import collections, dataclasses, enum, functools, random, re, threading, types, typing
import numba, numpy as np
from course.hex import Engine
from course.search import UCB1
"""
# Each defines `agent`, and the edit is to put another number for N.
EDITS = {
    "plain class": "class A:\n def __call__(s, p): return N\nagent = A()",
    "dataclass": "@dataclasses.dataclass\nclass A:\n def __call__(s, p): return N\nagent = A()",
    "hidden field": "@dataclasses.dataclass\nclass A:\n n: int = dataclasses.field(repr=False)\n"
    " def __call__(s, p): return s.n\nagent = A(N)",
    "private": "class A:\n def __init__(s, n): s._n = n\n def go(s, p): return s._n\n"
    "agent = A(N).go",
    "slots": "class A:\n __slots__ = 'n',\na = A(); a.n = N\ndef agent(p): return a.n",
    "repr": "class A:\n def __repr__(s): return 'A'\n def __call__(s, p): return s.n\n"
    "agent = A(); agent.n = N",
    "base class": "class B:\n n = N\nclass A(B): pass\ndef agent(p): return A().n",
    "special method": "class A:\n def __len__(s): return N\ndef agent(p): return len(A())",
    "class method": "class A:\n @classmethod\n def n(c): return N\ndef agent(p): return A.n()",
    "partial method": "class A:\n __call__ = functools.partialmethod(lambda s, p, n: n, n=N)\n"
    "agent = A()",
    "unset field": "@dataclasses.dataclass\nclass A:\n"
    " root: int = dataclasses.field(init=False)\n def __call__(s, p): return N\nagent = A()",
    "property": "class A:\n @property\n def n(s): return N\ndef agent(p): return A().n",
    "cached property": "class A:\n @functools.cached_property\n def n(s): return N\na = A()\n"
    "def agent(p): return a.n",
    "named tuple": "class A(typing.NamedTuple):\n n: int = N\ndef agent(p): return A().n",
    "enum": "class A(enum.Enum):\n n = N\ndef agent(p): return A.n.value",
    "nested dict": "D = {(0, 1): {'a': [N]}}\ndef agent(p): return D[0, 1]['a'][0]",
    "dict of functions": "D = {0: lambda: N}\ndef agent(p): return D[0]()",
    "bound get": "get = {0: N}.get\ndef agent(p): return get(0)",
    "default dict": "D = collections.defaultdict(lambda: N)\ndef agent(p): return D[p]",
    "read-only dict": "D = types.MappingProxyType({0: N})\ndef agent(p): return D[0]",
    "namespace": "S = types.SimpleNamespace(n=N, lock=threading.Lock())\ndef agent(p): return S.n",
    "set": "S = {'a', 'b', 'c', ('d', N)}\ndef agent(p): return 1 + (('d', 2) in S)",
    "array": "W = np.zeros(5000, int); W[2500] = N\ndef agent(p): return W[2500]",
    "pattern": "R = re.compile('N')\ndef agent(p): return int(R.pattern)",
    "view": "V = {0: N}.values()\ndef agent(p): return min(V)",
    "script": "S = (N for _ in range(999))\ndef agent(p): return next(S)",
    "cycle": "L = [N]; L.append(L)\ndef agent(p): return L[1][0]",
    "deep": "L = N\nfor _ in range(3000): L = [L]\ndef agent(p): return len(L)",
    "closure": "agent = (lambda d: lambda p: d[0])({0: N})",
    "default": "def agent(p, *, n={0: N}): return n[0]",
    "attribute": "def agent(p): return agent.n\nagent.n = N",
    "partial": "agent = functools.partial(lambda p, d: d[0], d={0: N})",
    "cache": "@functools.cache\ndef n(): return N\ndef agent(p): return n()",
    "cache's attribute": "@functools.cache\ndef agent(p): return agent.n\nagent.n = N",
    "njit": "@numba.njit\ndef n(): return N\ndef agent(p): return n.py_func()",
    "dispatch": "@functools.singledispatch\ndef n(x): return N\ndef agent(p): return n(0)",
    "vectorize": "n = np.vectorize(lambda x: N)\ndef agent(p): return int(n(0))",
    "engine": "E = Engine(UCB1(N))\ndef agent(p): return E.rule.c",
    "log": "LOG = []\ndef agent(p):\n LOG.append(p)\n return N",
    "log that is read": "LOG = [N]\ndef agent(p):\n LOG.append(p)\n return LOG[0]",
    "counter and setting": "D = {'calls': 0, 'n': N}\ndef agent(p):\n D['calls'] += 1\n"
    " return D['n']",
    "book and memo": "D = {0: N}\ndef agent(p): return D.setdefault(p, D[0])",
    "decay": "class A:\n def __init__(s, e): s.e = e\n def __call__(s, p):\n  s.e *= 0.9\n"
    "  return 1\nagent = A(N)",
    "lazy global": "def agent(p):\n global T\n if 'T' not in globals(): T = N\n return T",
    "mutable default": "def agent(p, seen=[N]):\n seen.append(p)\n return seen[0]",
    "generator": "R = random.Random(); G = np.random.default_rng()\n"
    "def agent(p): return R.randint(1, 1) + int(G.random()) and N",
}


def define(source, number=1):
    names = {"__name__": "__main__"}
    exec(IMPORTS + re.sub(r"\bN\b", str(number), source), names)
    return names


def play(names, path, games=2):
    return match(names["agent"], random_agent, Coins(30), games, record=path, workers=1)


@pytest.mark.parametrize("source", EDITS.values(), ids=EDITS)
def test_only_an_edit_is_refused(tmp_path, source):
    path, names = tmp_path / "m.jsonl", define(source)
    play(names, None)
    assert play(names, path).played[0].forfeit == ""
    assert play(names, path, 4).games == 4
    assert play(define(source), path, 6).games == 6
    with pytest.raises(CourseError, match="its first agent"):
        play(define(source, 2), path, 6)


def digests():
    with watching([define(source)["agent"] for source in EDITS.values()], True) as found:
        return found


@pytest.mark.slow
def test_another_process_gives_the_same_digests():
    program = "from test_digests import digests; print(*digests())"
    assert run_python(program, ROOT / "tests", PYTHONHASHSEED=7).split() == digests()


def test_an_edit_in_place_is_noticed_after_the_agent_has_changed_the_same_dict(tmp_path):
    names = define(EDITS["counter and setting"])
    play(names, tmp_path / "m")
    names["D"]["n"] = 2
    with pytest.raises(CourseError, match="its first agent"):
        play(names, tmp_path / "m")


def test_a_large_cache_that_matches_without_a_record_fill_is_no_edit(tmp_path):
    source = "D = {}\ndef agent(p):\n D[len(D)] = [0] * 25_000 if not D else p\n return 1"
    names = define(source)
    play(names, None), play(names, None)
    play(names, tmp_path / "m")
    assert play(define(source), tmp_path / "m", 4).games == 4


def test_a_log_may_grow_outside_a_match(tmp_path):
    source = """
        LOG, calls = [], 0
        class A:
            def __init__(self):
                self.seen, self.calls = set(), 0
            def __call__(self, position):
                global calls
                LOG.append(position), self.seen.add(position)
                calls += 1
                self.calls += 1
                return 1
        agent = A()
    """
    names = define(textwrap.dedent(source))
    play(names, tmp_path / "m")
    names["agent"](Coins(99))
    assert play(names, tmp_path / "m", 4).games == 4


@pytest.mark.parametrize(
    "source",
    [
        "import helper\ndef agent(p): return helper.n()",
        "def agent(p):\n from helper import n\n return n()",
    ],
)
def test_an_edit_in_a_module_of_ones_own(tmp_path, monkeypatch, source):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "helper.py").write_text("def n(): return 1")
    try:
        play(define(source), tmp_path / "m")
        del sys.modules["helper"]
        assert play(define(source), tmp_path / "m", 4).games == 4
        del sys.modules["helper"]
        (tmp_path / "helper.py").write_text("def n(): return 1 + 1")
        with pytest.raises(CourseError, match="its first agent"):
            play(define(source), tmp_path / "m")
    finally:
        del sys.modules["helper"]
