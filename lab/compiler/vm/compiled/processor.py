"""Executable memory, the native stack, and the stubs that switch between Python and compiled code.

Compiled code never calls back into Python, because ctypes loses exceptions in callbacks and cannot nest them
deeply. It saves its registers and returns.
"""

import ctypes
import mmap
import os
import platform
import struct
from functools import cache
from typing import Any

from lab.compiler.backend.asm.assembler import Assembler, Immediate, in_arena
from lab.compiler.backend.x86.moves import copy
from lab.compiler.model import abi
from lab.compiler.vm.heap import Heap

CODE_SIZE = 64 << 20
STACK_SIZE = 2 << 20

_HOST_STACK, _RESUME_AT, _REGISTERS = 56, 64, 256
_STACK_POINTER = _REGISTERS + 8 * abi.RSP
_HOST_SAVES = (abi.RBX, abi.RBP, abi.R12, abi.R13, abi.R14, abi.R15)
_SAVED = [register for register in range(abi.FLOAT_SCRATCH) if register not in (abi.HEAP, abi.SCRATCH)]
_READ = {kind: struct.Struct("<" + form) for kind, form in zip("IJFDA", "iqfdI", strict=True)}
_WRITE = {kind: struct.Struct(f"{it.format}{8 - it.size}x") for kind, it in _READ.items()}
"""These clear the rest of the word."""
_WORD = struct.Struct("<Q")
_POPCNT = 1 << 23


def can_run_compiled_code() -> bool:
    """Code is the same on every host. Beyond the first x86-64, it needs only `popcnt`."""
    is_x86 = os.name == "posix" and platform.machine().lower() in ("x86_64", "amd64")
    return is_x86 and bool(_features() & _POPCNT)


@cache
def _features() -> int:
    """What `cpuid` leaves in ecx for leaf 1."""
    asm = Assembler()
    asm.op(0xFF, 6, abi.RBX)
    asm.move_number(abi.RAX, Immediate(1))
    asm.raw(b"\x0f\xa2")
    asm.move(abi.RAX, abi.RCX)
    asm.raw(_pop(abi.RBX))
    asm.raw(b"\xc3")
    with _executable(mmap.PAGESIZE) as memory:
        memory.write(asm.link().code)
        return int(ctypes.CFUNCTYPE(ctypes.c_uint32)(_address_of(memory))())


def _pop(register: int) -> bytes:
    """The short form, since valgrind does not know the other."""
    return b"\x41" * (register >> 3) + bytes([0x58 | register & 7])


def _executable(size: int) -> mmap.mmap:
    return mmap.mmap(-1, size, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)


def _address_of(memory: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


class Processor:
    def __init__(self, heap: Heap) -> None:
        self._arena, self._cells = heap.arena, heap.views["J"]
        self._code = _executable(CODE_SIZE)
        self._stack = mmap.mmap(-1, STACK_SIZE, mmap.MAP_PRIVATE)
        self._heap_base, self._code_base, self._stack_base = map(
            _address_of, (self._arena, self._code, self._stack)
        )
        self.stack_top = self._stack_base + STACK_SIZE
        self.stack_limit = self._stack_base + abi.STACK_SLACK

        self.exit_stub = self.install(_exit_stub())
        self.return_stub = self.install(_return_stub())
        """The return address under the first frame of an activation."""
        self.returned = self.return_stub + len(_return_stub())
        self._enter = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self.install(_enter_stub()))
        self.set_cell(abi.EXIT_STUB, self.exit_stub)
        self.set_cell(abi.STACK_LIMIT, self.stack_limit)

    def close(self) -> None:
        self._code.close()
        self._stack.close()

    def has_room_for(self, size: int) -> bool:
        return self._code.tell() + size + 16 <= CODE_SIZE

    def install(self, code: bytes) -> int:
        address = self._code_base + self._code.tell()
        self._code.write(code + b"\xcc" * (16 - len(code) % 16))
        return address

    def run(self, address: int, stack_pointer: int) -> int:
        """Run until the code calls the exit stub. Return where that call's return address is."""
        cells = self._cells
        cells[_RESUME_AT >> 3], cells[_STACK_POINTER >> 3] = address, stack_pointer
        self._enter(self._heap_base)
        return int(cells[_STACK_POINTER >> 3])

    def set_cell(self, offset: int, address: int) -> None:
        _WORD.pack_into(self._arena, offset, address)

    def get(self, place: int, kind: str) -> Any:
        """`place` is a saved register or an extra argument."""
        return _READ[kind].unpack_from(self._arena, _offset_of(place))[0]

    def set(self, place: int, kind: str, value: Any) -> None:
        _WRITE[kind].pack_into(self._arena, _offset_of(place), value)

    def on_stack(self, address: int, kind: str = "J") -> Any:
        return _READ[kind].unpack_from(self._stack, address - self._stack_base)[0]

    def push(self, stack_pointer: int, word: int) -> int:
        _WORD.pack_into(self._stack, stack_pointer - 8 - self._stack_base, word)
        return stack_pointer - 8


def _offset_of(place: int) -> int:
    return place if place >= abi.EXTRA_ARGUMENTS else _REGISTERS + 8 * place


def _enter_stub() -> bytes:
    """A C function that takes the arena's address."""
    asm = Assembler()
    for register in _HOST_SAVES:
        asm.op(0xFF, 6, register)
    asm.move(abi.HEAP, abi.RDI, 8)
    copy(asm, in_arena(_HOST_STACK), abi.RSP, 8)
    for register in _SAVED:
        copy(asm, register, in_arena(_offset_of(register)), 8)
    asm.op(0xFF, 4, in_arena(_RESUME_AT))
    return asm.link().code


def _exit_stub() -> bytes:
    asm = Assembler()
    for register in _SAVED:
        copy(asm, in_arena(_offset_of(register)), register, 8)
    copy(asm, abi.RSP, in_arena(_HOST_STACK), 8)
    for register in reversed(_HOST_SAVES):
        asm.raw(_pop(register))
    asm.raw(b"\xc3")
    return asm.link().code


def _return_stub() -> bytes:
    asm = Assembler()
    asm.call(in_arena(abi.EXIT_STUB), abi.Site(0))
    return asm.link().code
