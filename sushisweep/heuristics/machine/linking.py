"""Compiling a routine with LLVM, and loading it into this process.

A routine calls nothing outside itself, so only three things depend on the operating system: the
object file's format, the calling convention, and the way in which the stack grows.
"""

import threading
import weakref
from dataclasses import dataclass
from typing import Any

from llvmlite import binding as llvm

from sushisweep.heuristics.machine.codegen import generate_code
from sushisweep.heuristics.machine.memory import Memory
from sushisweep.heuristics.machine.vectors import Processor
from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.inputs import Place

_lock = threading.Lock()


@dataclass(frozen=True)
class Target:
    """A system and a processor, as LLVM names them.

    For Windows, LLVM would write a COFF object, which its JIT linker cannot place at every address,
    and call the system's `__chkstk` for a large stack frame. So a routine for Windows is compiled
    as an ELF object for no system, and Windows' rules are spelt out here.
    """

    triple: str  # of the process, as in "x86_64-pc-windows-msvc"
    cpu: str
    features: str  # as in "+avx2,-avx512f"

    @property
    def is_windows(self) -> bool:
        return "windows" in self.triple

    @property
    def processor(self) -> Processor:
        present = frozenset(flag[1:] for flag in self.features.split(",") if flag.startswith("+"))
        return Processor(present, is_arm=not self.triple.startswith("x86"))

    @property
    def object_triple(self) -> str:
        architecture = self.triple.partition("-")[0]
        return f"{architecture}-unknown-none-elf" if self.is_windows else self.triple

    @property
    def calling_convention(self) -> str:
        return "win64cc" if self.is_windows and not self.processor.is_arm else "ccc"

    @property
    def function_attributes(self) -> str:
        # Without a frame pointer, LLVM does not align the vectors that it spills to the stack.
        attributes = 'nounwind "frame-pointer"="all"'
        # Windows grows a stack one page at a time, so a large frame must touch its pages in turn.
        return attributes + ' noredzone "probe-stack"="inline-asm"' * self.is_windows

    def machine(self) -> Any:
        features = self.features
        if self.is_windows and self.processor.is_arm:  # the system keeps the thread's data in x18
            features = ",".join(filter(None, [features, "+reserve-x18"]))
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        return llvm.Target.from_triple(self.object_triple).create_target_machine(
            self.cpu, features, opt=2, reloc="pic", codemodel="small", jit=True
        )


class Compiled:
    """A routine as LLVM code for one target."""

    def __init__(self, outputs: list[tuple[Place, Node]], target: Target, memory: Memory) -> None:
        code = generate_code(outputs, target.processor, memory, target.calling_convention)
        self.text = f"{code}\nattributes #0 = {{ {target.function_attributes} }}"
        self.data_size = memory.size
        self._target = target

    def _module(self, context: Any) -> Any:
        module = llvm.parse_assembly(self.text, context)
        module.triple = self._target.object_triple
        return module

    def assembly(self) -> str:
        with _lock, llvm.create_context() as context, self._module(context) as module:
            return str(self._target.machine().emit_assembly(module))

    def link(self) -> int:
        """The routine's address, which holds for as long as this object lives."""
        with _lock:
            context = llvm.create_context()
            # llvmlite's memory manager takes one block, so that the code can reach its constants.
            engine = llvm.create_mcjit_compiler(
                self._module(context), self._target.machine(), use_lmm=True
            )
            weakref.finalize(self, _unload, engine, context).atexit = False
            engine.finalize_object()
            return int(engine.get_function_address("routine"))


def _unload(engine: Any, context: Any) -> None:
    """In this order. The garbage collector could free the context first, which crashes LLVM."""
    engine.close()
    context.close()
