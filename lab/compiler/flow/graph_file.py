"""Read a graph from JSON: `{"entry": "a", "edges": [["a", "b", 0.5], ...]}`."""

import json
from math import fsum
from pathlib import Path

from lab.compiler.errors import InputError
from lab.compiler.flow.edges import Edges

MAX_BYTES = 16 * 2**20
_SURPLUS = 1e-12  # By which rounded probabilities may exceed 1.


def read_graph(path: Path | str) -> tuple[list[str], Edges]:
    """The blocks' names, the entry first and the rest as the file mentions them, and their edges."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"a graph may take at most {MAX_BYTES // 2**20} MiB")
        return _graph(json.loads(content))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _graph(document: object) -> tuple[list[str], Edges]:
    match document:
        case {"entry": str(entry), "edges": list(rows)}:
            triples = [_edge(number, row) for number, row in enumerate(rows, start=1)]
        case _:
            raise InputError('expected {"entry": NAME, "edges": [[FROM, TO, PROBABILITY], ...]}')
    if triples and all(entry != source for source, _, _ in triples):
        raise InputError(f"no edge starts at the entry, {entry!r}")

    names = list(dict.fromkeys([entry, *(name for triple in triples for name in triple[:2])]))
    index = {name: block for block, name in enumerate(names)}
    edges: Edges = [[] for _ in names]
    for source, target, probability in triples:
        edges[index[source]].append((index[target], probability))
    for name, outgoing in zip(names, edges, strict=True):
        total = fsum(probability for _, probability in outgoing)
        if total > 1 + _SURPLUS:
            raise InputError(f"the probabilities out of {name!r} add up to {total:.13g}, which is over 1")
    return names, edges


def _edge(number: int, row: object) -> tuple[str, str, float]:
    match row:
        case [str(source), str(target), int() | float() as probability] if not isinstance(probability, bool):
            if not 0 <= probability <= 1:
                raise InputError(
                    f"edge {number}, from {source!r} to {target!r}, has probability {probability}, "
                    "which is not between 0 and 1"
                )
            return source, target, float(probability)
    raise InputError(f"edge {number} is not [FROM, TO, PROBABILITY], two strings and a number")
