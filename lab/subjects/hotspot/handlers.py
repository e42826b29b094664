"""Reads -Xlog:exceptions, decorated with `tid`, for the handlers that were entered.

PrintMethodData leaves them out, and the counts of a handler such as `return -1` would not show them either.
"""

import re
from collections import defaultdict
from collections.abc import Iterable

from lab.errors import LabError
from lab.subjects.hotspot.names import method_id

_THREAD = re.compile(r"\[(\d+) *\]")
_FRAME = re.compile(r" thrown in interpreter method <\{method\} \S+ '(.+)' '(\(.+)' in '(.+)'>")
_FOUND = re.compile(r"\[\d+ *\] Found (?:matching|catch-all) handler .* at BCI: (\d+)")
_NOT_FOUND = re.compile(r"\[\d+ *\] No catch handler found ")


def entered(lines: Iterable[str]) -> dict[str, set[int]]:
    """Bytecode indices, by method. A thread logs each frame that it searches, then what it found there."""
    handlers: dict[str, set[int]] = defaultdict(set)
    searching: dict[str, str] = {}
    thread, logs_searches = "", False
    for line in lines:
        if decoration := _THREAD.match(line):  # A message's further lines have none.
            thread = decoration[1]
        if frame := _FRAME.search(line):
            searching[thread] = method_id(frame[3], frame[1], frame[2])
        elif (found := _FOUND.match(line)) and thread in searching:
            handlers[searching.pop(thread)].add(int(found[1]))
        elif _NOT_FOUND.match(line):
            logs_searches = True
    if searching and not (handlers or logs_searches):
        raise LabError("This JDK does not log which handler catches an exception. Use a recent update of it.")
    return dict(handlers)
