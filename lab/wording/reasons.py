"""Why a case or a run failed, made fit to show."""

import re


def gist(reason: str | None) -> str:
    """In one line. A traceback says most in its last, and anything else in its first."""
    text = (reason or "").strip()
    first, *rest = text.splitlines() or [""]
    return f"{first} … {rest[-1].strip()}" if rest and "Traceback" in text else first


def without_cache_paths(traceback: str) -> str:
    """Where a worker unpacked the compiler says nothing, and hides the file's own name."""
    return re.sub(r'(?<=File ")[^"\n]*/[0-9a-f]{64}(\.jit)?/', "", traceback)
