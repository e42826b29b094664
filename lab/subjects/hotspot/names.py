"""From the names that HotSpot prints to those of class files."""

import re

_ESCAPES = re.compile(r"(?:\\u[0-9a-f]{4})+")
_HIDDEN = re.compile(r"[/+]0x[0-9a-f]{8,}")


def unescaped(name: str) -> str:
    """HotSpot writes what is not ASCII as escapes of UTF-16."""

    def decode(run: re.Match[str]) -> str:
        return bytes.fromhex(run[0].replace("\\u", "")).decode("utf-16-be", "surrogatepass")

    return _ESCAPES.sub(decode, name)


def method_id(owner: str, name: str, descriptor: str) -> str:
    return unescaped(f"{owner.replace('.', '/')}.{name}{descriptor}")


def is_hidden(name: str) -> bool:
    """A class that was made at run time, such as a lambda's. Its name holds an address, so it never lasts."""
    return bool(_HIDDEN.search(name))
