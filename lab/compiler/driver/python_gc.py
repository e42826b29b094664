"""When Python collects its garbage.

A graph is full of cycles and dies all at once. A collection while it grows frees nothing of it, and moves it
to an older generation, where it lingers once it is dead. So collections come between compilations.
"""

import gc

_DUE, _OVERDUE = 100_000, 1_000_000
"""Objects made, less those freed, since the last collection."""
_YOUNG_FOR_EACH_FULL = 50


def defer_collections() -> None:
    """For a process that does little but compile."""
    gc.set_threshold(_OVERDUE)


def collect_if_due() -> None:
    objects, young_collections, _ = gc.get_count()
    if objects > _DUE:
        gc.collect(0 if young_collections < _YOUNG_FOR_EACH_FULL else 2)
