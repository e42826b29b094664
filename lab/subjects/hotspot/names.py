"""From the names that HotSpot prints to those of class files."""

import re

_ESCAPES = re.compile(r"(?:\\u[0-9a-f]{4})+")
_HIDDEN = re.compile(r"[/+]0x[0-9a-f]{8,}")

# How modified UTF-8 differs: it spells a NUL in two bytes, and a character beyond U+FFFF as two surrogates.
_SURROGATE_PAIR = re.compile(rb"\xed[\xa0-\xaf][\x80-\xbf]\xed[\xb0-\xbf][\x80-\xbf]")
_NUL = b"\xc0\x80"


def decoded(line: bytes) -> str:
    """Names are in modified UTF-8, beside paths and messages in any encoding. So no byte is an error."""

    def joined(pair: re.Match[bytes]) -> bytes:
        halves = pair[0].decode(errors="surrogatepass")
        return halves.encode("utf-16-be", "surrogatepass").decode("utf-16-be").encode()

    if not line.isascii():
        line = _SURROGATE_PAIR.sub(joined, line).replace(_NUL, b"\0")
    return line.decode(errors="replace")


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
