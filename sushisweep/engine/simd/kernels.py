"""The decorators for functions that only other kernels call.

`numba.njit` would optimise each one and emit machine code for it, then do both again inside every
caller, which triples the compile time. These stay LLVM code until an entry links them in.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import types
from numba.core import codegen, compiler
from numba.core.registry import cpu_target
from numba.extending import lower_builtin

from sushisweep.engine.simd.numba_types import declare

Function = TypeVar("Function", bound=Callable[..., Any])


class _UnfinishedLibrary(codegen.JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        """LLVM aligns the stack for spilled vectors only in a function with a frame pointer.

        Otherwise they straddle cache lines, and at some depths of the stack two pages as well.
        """
        for function in module.functions:
            if not function.is_declaration and "alwaysinline" not in function.attributes:
                set.add(function.attributes, '"frame-pointer"="all"')  # llvmlite lacks this one
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _translate(function: Callable[..., Any], arguments: tuple[Any, ...], is_inline: bool) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt = False
    flags.error_model = "numpy"  # kernels own no memory and never raise
    flags.forceinline = is_inline
    target = cpu_target.target_context
    library = _UnfinishedLibrary(target.codegen(), function.__qualname__)
    return compiler.compile_extra(
        cpu_target.typing_context, target, function, arguments, None, flags, {}, library
    )


def _register(function: Function, is_inline: bool) -> Function:
    versions: dict[tuple[Any, ...], Any] = {}

    def result_type(*arguments: Any) -> Any:
        if arguments not in versions:
            versions[arguments] = _translate(function, arguments, is_inline)
        return versions[arguments].signature.return_type

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        version = versions[signature.args]
        context.add_linking_libs([version.library])
        _, result = context.call_internal_no_propagate(builder, version.fndesc, signature, values)
        return result

    declare(function, result_type)
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def kernel(function: Function) -> Function:
    return _register(function, is_inline=False)


def inline(function: Function) -> Function:
    """A kernel that becomes part of each caller, so that its vectors stay in registers.

    It suits a small one, or one in the playout's loops that has few callers.
    """
    return _register(function, is_inline=True)
