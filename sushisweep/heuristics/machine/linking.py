"""Compiling a routine with LLVM, for the processor at hand or any other."""

import threading
from dataclasses import dataclass
from typing import Any

from llvmlite import binding as llvm

from sushisweep.heuristics.machine.assembly import assemble
from sushisweep.heuristics.machine.facts import Place
from sushisweep.heuristics.machine.graph import Node
from sushisweep.heuristics.machine.phases import Memory
from sushisweep.heuristics.machine.vectors import Processor

_lock = threading.Lock()

# Windows grows a stack a page at a time, so a large frame must touch each. It would call the C
# library for that, with the frame's size in rax.
_STACK_PROBE = r"""
define internal void @probe() naked noinline {
  call void asm sideeffect "lea 8(%rsp), %r10; mov %r10, %r11; sub %rax, %r11; 1: sub $$4096, %r10; cmp %r11, %r10; jb 2f; test %al, (%r10); jmp 1b; 2: ret", ""()
  unreachable
}
@llvm.used = appending global [1 x ptr] [ptr @probe], section "llvm.metadata"
"""  # noqa: E501


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str
    features: str  # as in "+avx2,-avx512f"

    @property
    def processor(self) -> Processor:
        present = frozenset(one[1:] for one in self.features.split(",") if one.startswith("+"))
        return Processor(present, not self.triple.startswith("x86"))

    def machine(self) -> Any:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        llvm.initialize_native_asmparser()
        return llvm.Target.from_triple(self.triple).create_target_machine(
            self.cpu, self.features, opt=2, reloc="pic", codemodel="small", jit=True
        )


class Compiled:
    def __init__(self, outputs: list[tuple[Place, Node]], target: Target, memory: Memory) -> None:
        text = assemble(outputs, target.processor, memory)
        probes = "windows" in target.triple and not target.processor.is_arm
        text += "\nattributes #0 = { nounwind " + '"probe-stack"="probe" ' * probes + "}"
        self.text, self.data_size, self._target = text + _STACK_PROBE * probes, memory.size, target

    def _module(self) -> Any:
        module = llvm.parse_assembly(self.text, llvm.create_context())
        module.triple = self._target.triple
        return module

    def assembly(self) -> str:
        with _lock:
            return str(self._target.machine().emit_assembly(self._module()))

    def link(self) -> int:
        """The routine's address, which holds for as long as this object lives."""
        with _lock:
            # One block of memory, so that the code can reach its constants.
            self._engine = llvm.create_mcjit_compiler(
                self._module(), self._target.machine(), use_lmm=True
            )
            self._engine.finalize_object()
            return int(self._engine.get_function_address("routine"))
