"""Numba's compiler, changed: generators and tuples may become lists, and errors are short."""

import inspect
import linecache
import re
from collections.abc import Callable
from typing import Any, TypeVar
from unittest.mock import patch

from numba import njit, types
from numba.core import errors, inline_closurecall, ir, ir_utils
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import FixupArgs, InlineClosureLikes
from numba.extending import register_jitable

from course.compiling.idioms import tuple_or_list
from course.compiling.linking import LinkedOnly
from course.errors import CourseError

Function = TypeVar("Function", bound=Callable[..., Any])


def _redirect_yields(function: Any, items: Any, method: str, rebind: bool = False) -> None:
    """Rewrite a generator's IR so that `yield x` is `items.method(x)`, or `items = ` that."""
    for block in function.blocks.values():
        body = []
        for statement in block.body:
            value, where = getattr(statement, "value", None), statement.loc
            if isinstance(value, ir.Yield):
                bound = block.scope.redefine("$bound", where)
                body.append(ir.Assign(ir.Expr.getattr(items, method, where), bound, where))
                statement.value = ir.Expr.call(bound, [value.value], (), where)
                if rebind:
                    body.append(ir.Assign(statement.value, items, where))
                    statement.value = ir.Const(None, where)
            elif isinstance(value, ir.Expr) and value.op == "cast":  # what `return` is given
                statement.value = ir.Expr.cast(items, where)
            body.append(statement)
        block.body = body
    function.is_generator = function.func_id.is_generator = False
    function._definitions = ir_utils.build_definitions(function.blocks)


def _collect_yields(function: Any) -> None:
    """Make a generator return a list."""
    if function.is_generator:
        entry = function.blocks[min(function.blocks)]
        items = entry.scope.redefine("$items", entry.loc)
        entry.body.insert(0, ir.Assign(ir.Expr.build_list([], entry.loc), items, entry.loc))
        _redirect_yields(function, items, "append")


def _pour_yields(function: Any) -> None:
    """Make a generator method take the pair (self, sink), and return sink.plus(a).plus(b)..."""
    entry = function.blocks[min(function.blocks)]
    given, where = entry.body[0], entry.loc
    pair, sink = (entry.scope.redefine(name, where) for name in ("$pair", "the sink"))
    entry.body[:1] = [
        ir.Assign(given.value, pair, where),
        ir.Assign(ir.Expr.static_getitem(pair, 0, None, where), given.target, where),
        ir.Assign(ir.Expr.static_getitem(pair, 1, None, where), sink, where),
    ]
    _redirect_yields(function, sink, "plus", rebind=True)


@register_pass(mutates_CFG=False, analysis_only=False)
class _AllowComputedTuples(FunctionPass):
    """Done on the IR because `(*a, b)` calls `tuple` without looking the name up."""

    _name = "course_allow_computed_tuples"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.Assign):
                if isinstance(statement.value, ir.Global) and statement.value.value is tuple:
                    statement.value.name, statement.value.value = "tuple_or_list", tuple_or_list
        return True


@register_pass(mutates_CFG=False, analysis_only=False)
class _RewriteGenerator(FunctionPass):
    _name = "course_rewrite_generator"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        state.pipeline.rewrite(state.func_ir)
        return True


class _Compiler(Compiler):
    rewrite: Callable[[Any], None] = staticmethod(lambda function: None)

    def define_pipelines(self) -> list[Any]:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(_AllowComputedTuples, InlineClosureLikes)
        passes.add_pass_after(_RewriteGenerator, FixupArgs)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        # Recursion may need a function's address. A learner's code, the checked kind, can hide it.
        if not (state.flags.boundscheck or _is_recursive(function)):
            state.library = LinkedOnly(state.targetctx.codegen(), function.__qualname__)
        try:
            # Numba's check refuses generator expressions; ours turns them into lists.
            with patch.object(inline_closurecall, "callee_ir_validator", _collect_yields):
                result = super().compile_extra(function)
        except (errors.NumbaError, errors.UnsupportedBytecodeError) as error:
            raise CourseError(_explain(error, function)) from None
        returned = result.signature.return_type
        if isinstance(returned, types.Generator):
            # Numba never releases the arrays, strings or lists that a generator holds.
            held = (*returned.arg_types, *returned.state_types)
            if any(
                state.targetctx.data_model_manager[kind].contains_nrt_meminfo() for kind in held
            ):
                again = _Compiler(
                    state.typingctx, state.targetctx, None, state.args, None, state.flags, {}
                )
                again.rewrite = _collect_yields
                return again.compile_extra(function)
        return result


class _Pouring(_Compiler):
    rewrite = staticmethod(_pour_yields)


class Refusal(errors.TypingError):
    """A reason of our own, marked so that it can be found in the report that Numba wraps it in."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"«{reason}»")


REASONS = {
    r"«(.*?)»": r"\1",
    r"Untyped global name '(\w+)'.*?<class '(.*?)'>": r"compiled code cannot use \1, a \2",
    r"NameError: (name '\w+' is not defined)": r"\1",
    r"Unknown attribute '(\w+)' of type ([\w.]+)": r"compiled code finds no .\1 on this \2",
    r"GET_YIELD_FROM_ITER": "write `yield from` as a loop that yields each item",
    r"No implementation of function.*?>>> ([^\n]*)": r"Numba has no \1",
}


def _explain(error: Exception, function: Any) -> str:
    """Numba's report, cut down to the cause and the line of `function` that it is about."""
    report = re.sub(r"\x1b\[\d+m|_[0-9a-f]{16}|<iv=.*?>", "", str(error))
    reason = re.sub(r"Failed in nopython mode.*\n", "", report).strip().splitlines()[0]
    for pattern, wording in REASONS.items():
        if found := re.search(pattern, report, re.DOTALL):
            reason = found.expand(wording)
            break
    code = function.__code__
    where = getattr(error, "loc", None)
    if where is not None and where.filename == code.co_filename:
        number = where.line
    else:  # errors in bytecode give their line only in words
        found = re.search(r'", line (\d+)', report)
        number = int(found[1]) if found else code.co_firstlineno
    text = linecache.getline(code.co_filename, number).strip()
    name = code.co_qualname.rpartition("<locals>.")[2]
    return f"cannot compile {name}: {reason[:200]}\n  line {number}: {text}".removesuffix(": ")


def compiled(function: Function, checked: bool = False, generated: bool = False) -> Function:
    """Let kernels call `function`. If `checked`, a bad index or a division by zero raises.

    A `generated` function has no source to point at, so its caller reports its errors.
    """
    return njit(
        function,
        pipeline_class=Compiler if generated else _Compiler,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        forceinline=not inspect.isgeneratorfunction(function) and not _is_recursive(function),
        boundscheck=checked,
        error_model="python" if checked else "numpy",
    )


def share_with_kernels(*functions: Callable[..., Any]) -> None:
    """Let kernels call these, which stay plain functions for Python."""
    for function in functions:
        register_jitable(forceinline=True, error_model="numpy")(function)


def subroutine(function: Function) -> Function:
    """As `compiled`, for a long function that should not be copied into each of its callers."""
    dispatcher: Any = compiled(function)
    dispatcher.targetoptions["forceinline"] = False
    return dispatcher


def poured(generator: Any) -> Any:
    """A generator method as a plain function of (self, sink): a loop that LLVM can unroll."""
    options = generator.targetoptions | {"forceinline": True}
    del options["nopython"]
    return njit(generator.py_func, pipeline_class=_Pouring, **options)


def _is_recursive(function: Any) -> bool:
    return function.__name__ in function.__code__.co_names
