"""Fills the {words} of a shell command, so that each value stays text."""

import re
import shlex
from collections.abc import Sequence

_PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z_]\w*)\}")
# An escaped character and a quote matter only for telling which quotes a placeholder stands in.
_TOKEN = re.compile(rf"""{_PLACEHOLDER.pattern}|\\[\\"']|["']""")


def names(template: str) -> set[str]:
    """The {word}s in it. A ${word} is the shell's."""
    return set(_PLACEHOLDER.findall(template))


def fill(template: str, **values: str | Sequence[str]) -> str:
    """A string becomes one word, and a sequence a word for each item. Other braces are left alone.

    A placeholder may stand in quotes, as in "{build}/cc". There a sequence's items are joined by spaces.
    """
    quote = ""

    def replacement(token: re.Match[str]) -> str:
        nonlocal quote
        if token[1] in values:
            value = values[token[1]]
            words = [value] if isinstance(value, str) else value
            return f"{quote}{shlex.quote(' '.join(words))}{quote}" if quote else shlex.join(words)
        if quote and token[0] in (quote, "\\'" if quote == "'" else quote):  # Nothing escapes in '…'.
            quote = ""
        elif not quote and token[0] in ("'", '"'):
            quote = token[0]
        return token[0]

    return _TOKEN.sub(replacement, template)
