"""A comparison's rows, with the columns by which a page chooses and sorts them.

There may be 100,000. A pass over the rows takes ten times as long as one over an array.
"""

from collections import defaultdict
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Dialect

from lab.analysis.cases import are_found
from lab.analysis.summary import Change
from lab.store.columns import Packed, read_json
from lab.store.recent import recent

Places = NDArray[np.intp]


class Differences(list[list[Any]]):
    """Each is the list of a Change's fields. A column is made when it is first needed."""

    @cached_property
    def cases(self) -> NDArray[np.object_]:
        return np.array(self._column("case"), dtype=object)

    @cached_property
    def case_set(self) -> frozenset[str]:
        return frozenset(self.cases)

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """The baseline's, then the candidate's. A row of no metric has zeros."""
        values = np.array([self._column("base"), self._column("candidate")], dtype=np.float64)
        values[np.isnan(values)] = 0
        return values

    def chosen(self, metric: str | None, search: str = "") -> Places:
        places: Places = self._by_metric.get(metric, np.arange(0)) if metric else np.arange(len(self))
        if search:
            places = places[np.fromiter(are_found(search, self._lowered[places]), bool, len(places))]
        return places

    @cached_property
    def _lowered(self) -> NDArray[np.object_]:
        return np.array([*map(str.lower, self.cases)], dtype=object)

    @cached_property
    def _by_metric(self) -> dict[str | None, Places]:
        places = defaultdict(list)
        for place, metric in enumerate(self._column("metric")):
            places[metric].append(place)
        return {metric: np.array(its) for metric, its in places.items()}

    def _column(self, name: str) -> list[Any]:
        return [*map(itemgetter(Change._fields.index(name)), self)]


class PackedDifferences(Packed):
    """Its value is shared. To change it, assign a new list."""

    cache_ok = True

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Differences | None:
        return None if value is None else recent.unpack(value, _read)


def _read(text: bytes) -> Differences:
    return Differences(read_json(text))
