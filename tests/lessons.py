"""The committed notebooks, and a quick way to get at what their cells define."""

import ast
import contextlib
import io
import json

from course.lessons import NOTEBOOKS

LESSONS = sorted(NOTEBOOKS.glob("*.ipynb"))


def cells(path, kind):
    notebook = json.loads(path.read_text(encoding="utf-8"))
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == kind]


def statements(path):
    for source in cells(path, "code"):
        lines = [line for line in source.splitlines() if not line.startswith("%")]
        yield from ast.parse("\n".join(lines)).body


def calls(statement, functions):
    call = getattr(statement, "value", None)
    return (
        isinstance(statement, ast.Expr)
        and getattr(getattr(call, "func", None), "id", "") in functions
    )


def results(path, functions):
    """Run a lesson without its asserts and displays; yield what its calls to `functions` give."""
    names = {"__name__": "__main__"}
    for statement in statements(path):
        with contextlib.redirect_stdout(io.StringIO()):
            if calls(statement, functions):
                result = eval(compile(ast.Expression(statement.value), path.name, "eval"), names)
            else:
                if not isinstance(statement, ast.Assert | ast.Expr):
                    exec(compile(ast.Module([statement], []), path.name, "exec"), names)
                continue
        yield result
