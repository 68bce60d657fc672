import importlib
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course.support import command_lines


@pytest.fixture(scope="module", params=["package", "adapter"])
def split(request):
    """The referee's adapter is copied out of the package, so it has a copy of the function."""
    if request.param == "package":
        return command_lines.split_command
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "src.AgentBase", SimpleNamespace(AgentBase=object))
        patch.setitem(sys.modules, "src.Move", SimpleNamespace(Move=None))
        importlib.import_module("course.hex.manchester")
        return sys.modules.pop("course.hex.manchester").split_command


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"C:\tools\mohex.exe --quiet", [r"C:\tools\mohex.exe", "--quiet"]),
        (
            r'"C:\Program Files\m.exe"  --dir="D:\a b\"',
            [r"C:\Program Files\m.exe", "--dir=D:\\a b\\"],
        ),
        (r"\\server\share\m.exe #1", [r"\\server\share\m.exe", "#1"]),
        (r"C:\Users\O'Brien\m.exe", [r"C:\Users\O'Brien\m.exe"]),
        (r"""'C:\a b\m.exe' "" 'say "hi"'""", [r"C:\a b\m.exe", "", 'say "hi"']),
    ],
)
def test_windows_paths_stay_whole(split, text, words):
    assert split(text, windows=True) == words


@given(st.lists(st.text("a \\'\"#;é"), max_size=4))
def test_it_undoes_a_posix_shells_quoting(split, words):
    assert split(shlex.join(words), windows=False) == split(shlex.join(words), True) == words


@given(st.lists(st.text("a \\:#.é").map("C:\\{}O'B".format), max_size=4))
def test_it_undoes_the_quoting_of_windows_paths(split, words):
    assert split(subprocess.list2cmdline(words), windows=True) == words


def test_a_program_alone_needs_no_quotes(split, tmp_path):
    program = tmp_path / "Ann's hex.exe"
    program.touch(0o755)
    assert split(str(program)) == [str(program)]
    with pytest.raises(ValueError, match="No closing quotation"):
        split('"mohex --quiet')
