"""Numba's compiler with two changes: generators may become lists, and errors are short."""

import inspect
import linecache
import re
from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit, types
from numba.core import errors, ir, ir_utils, postproc
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.inline_closurecall import InlineClosureCallPass, inline_closure_call
from numba.core.untyped_passes import FixupArgs, WithLifting

from course.errors import CourseError

Function = TypeVar("Function", bound=Callable[..., Any])


def _collect_yields(function: Any) -> None:
    """Rewrite a generator's IR to return the list of all that it would yield."""
    if not function.is_generator:
        return
    entry = function.blocks[min(function.blocks)]
    items = entry.scope.redefine("$items", entry.loc)
    for block in function.blocks.values():
        body = []
        for statement in block.body:
            value, where = getattr(statement, "value", None), statement.loc
            if isinstance(value, ir.Yield):
                append = block.scope.redefine("$append", where)
                body.append(ir.Assign(ir.Expr.getattr(items, "append", where), append, where))
                statement.value = ir.Expr.call(append, [value.value], (), where)
            elif isinstance(value, ir.Expr) and value.op == "cast":  # what `return` is given
                statement.value = ir.Expr.cast(items, where)
            body.append(statement)
        block.body = body
    entry.body.insert(0, ir.Assign(ir.Expr.build_list([], entry.loc), items, entry.loc))
    function.is_generator = function.func_id.is_generator = False
    function._definitions = ir_utils.build_definitions(function.blocks)


class _Inliner(InlineClosureCallPass):
    def _inline_closure(self, work_list: Any, block: Any, index: int, callee: Any) -> bool:
        ir_utils.require(isinstance(callee, ir.Expr) and callee.op == "make_function")
        namespace = self.func_ir.func_id.func.__globals__
        inline_closure_call(
            self.func_ir, namespace, block, index, callee,
            work_list=work_list, callee_validator=_collect_yields,
        )  # fmt: skip
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _ListGeneratorExpressions(FunctionPass):
    _name = "course_list_generator_expressions"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        _Inliner(state.func_ir, state.flags.auto_parallel, {}, True).run()
        postproc.PostProcessor(state.func_ir).run()
        return True


@register_pass(mutates_CFG=False, analysis_only=False)
class _ListGenerator(FunctionPass):
    _name = "course_list_generator"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        _collect_yields(state.func_ir)
        return True


class _Compiler(Compiler):
    keeps_generator = True

    def define_pipelines(self) -> list[Any]:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(_ListGeneratorExpressions, WithLifting)
        if not self.keeps_generator:
            passes.add_pass_after(_ListGenerator, FixupArgs)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        state = self.state
        try:
            result = super().compile_extra(function)
        except (errors.NumbaError, errors.UnsupportedBytecodeError) as error:
            raise CourseError(_explain(error, function)) from None
        returned = result.signature.return_type
        if isinstance(returned, types.Generator):
            # Numba never releases the arrays, strings or lists that a generator holds.
            held = (*returned.arg_types, *returned.state_types)
            if any(state.targetctx.data_model_manager[kind].contains_nrt_meminfo() for kind in held):
                again = _Compiler(
                    state.typingctx, state.targetctx, None, state.args, None, state.flags, {}
                )
                again.keeps_generator = False
                return again.compile_extra(function)
        return result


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


def _is_recursive(function: Any) -> bool:
    return function.__name__ in function.__code__.co_names
