"""The arena. Objects grow up from the thread's state, and the runtime's own memory down from the top."""

import mmap
from typing import Any, NamedTuple

from lab.compiler.errors import InputError
from lab.compiler.model.layout import (
    ALLOCATION_LIMIT,
    ALLOCATION_POINTER,
    ARRAY_LENGTH,
    CLASS_ID,
    HELD_LOCKS,
    IDENTITY_HASH,
    LOCK_COUNT,
    SIZE_OF,
    THREAD_STATE_SIZE,
    align,
    array_size,
)

FORMAT_OF = dict(zip("ZBCSIJFDL[", "BbHhiqfdII", strict=True))
_POINTER, _LIMIT, _HELD_LOCKS = ALLOCATION_POINTER >> 2, ALLOCATION_LIMIT >> 2, HELD_LOCKS >> 2
_HEADROOM = 128 << 10


class HeapFull(Exception):
    """The VM turns this into an OutOfMemoryError."""


class HeapImage(NamedTuple):
    objects: bytes
    reserved: bytes
    hashes: int


class Heap:
    def __init__(self, size: int) -> None:
        try:
            self.arena = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
        except OSError as error:
            raise InputError(f"cannot map {size >> 20} MiB ({error.strerror}): lower MaxHeapSize") from None
        memory: Any = memoryview(self.arena)
        self.views: dict[str, Any] = {letter: memory.cast(form) for letter, form in FORMAT_OF.items()}
        """The arena as an array of each type, by a descriptor's first letter."""
        self.words = self.views["L"]
        self._top = size
        self._headroom = _HEADROOM
        self._hashes = 0
        self._counted_from = THREAD_STATE_SIZE
        self.words[_POINTER] = THREAD_STATE_SIZE
        self.words[_LIMIT] = size - self._headroom

    def close(self) -> None:
        for view in self.views.values():
            view.release()
        self.arena.close()

    @property
    def allocated_bytes(self) -> int:
        return int(self.words[_POINTER]) - self._counted_from

    def start_counting(self) -> None:
        """Leave what there is so far out of `allocated_bytes`."""
        self._counted_from = self.words[_POINTER]

    @property
    def held_locks(self) -> int:
        return int(self.words[_HELD_LOCKS])

    def image(self) -> HeapImage:
        return HeapImage(self.arena[: self.words[_POINTER]], self.arena[self._top :], self._hashes)

    def restore(self, image: HeapImage) -> None:
        """For a new heap, of the size of the one that gave the image."""
        self._top, self._hashes = len(self.arena) - len(image.reserved), image.hashes
        self.arena[: len(image.objects)], self.arena[self._top :] = image.objects, image.reserved

    def reserve(self, size: int) -> int:
        """Zeroed memory that holds no object, aligned to 16 bytes."""
        top = self._top - align(size, 16)
        if top - self._headroom < self.words[_POINTER]:
            raise self._full()
        self._top = top
        self.words[_LIMIT] = top - self._headroom
        return top

    def allocate(self, class_id: int, size: int) -> int:
        words = self.words
        reference: int = words[_POINTER]
        if reference + size > words[_LIMIT]:
            raise self._full()
        words[_POINTER] = reference + size
        words[reference + CLASS_ID >> 2] = class_id
        return reference

    def allocate_array(self, class_id: int, element_descriptor: str, length: int) -> int:
        array = self.allocate(class_id, array_size(element_descriptor, length))
        self.words[array + ARRAY_LENGTH >> 2] = length
        return array

    def _full(self) -> HeapFull:
        # Nothing is ever freed, so the handler of the error gets some of what was held back for it.
        self._headroom = align(self._headroom // 2)
        self.words[_LIMIT] = self._top - self._headroom
        return HeapFull()

    def load(self, descriptor: str, address: int) -> Any:
        return self.views[descriptor[0]][address // SIZE_OF[descriptor[0]]]

    def store(self, descriptor: str, address: int, value: Any) -> None:
        """`value` must be in the type's range."""
        self.views[descriptor[0]][address // SIZE_OF[descriptor[0]]] = value

    def length(self, array: int) -> int:
        length: int = self.words[array + ARRAY_LENGTH >> 2]
        return length

    def lock(self, reference: int, count: int = 1) -> None:
        self.words[reference + LOCK_COUNT >> 2] += count
        self.words[_HELD_LOCKS] += count

    def lock_count(self, reference: int) -> int:
        return int(self.words[reference + LOCK_COUNT >> 2])

    def unlock(self, reference: int) -> None:
        self.lock(reference, -1)

    def identity_hash(self, reference: int) -> int:
        word = reference + IDENTITY_HASH >> 2
        if not self.words[word]:
            self._hashes += 1
            self.words[word] = self._hashes
        return int(self.words[word])
