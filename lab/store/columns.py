"""Column types that behave alike on SQLite and PostgreSQL."""

import json
import re
from datetime import UTC, datetime
from typing import Any

import msgspec
from isal import isal_zlib  # The same format as zlib's, several times as fast.
from sqlalchemy import DateTime, Dialect, LargeBinary, Text, TypeDecorator

_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(?P<lone>\\ud[89a-f]..)")


def utcnow() -> datetime:
    return datetime.now(UTC)


def pack(value: object) -> bytes:
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)  # Quicker writers let a NaN pass.
    return isal_zlib.compress(text.encode(), isal_zlib.ISAL_BEST_COMPRESSION)


def unpack(data: bytes, shape: Any = Any) -> Any:
    return read_json(isal_zlib.decompress(data), shape)


def read_json(data: bytes | str, shape: Any = Any) -> Any:
    """As the type `shape`. What that does not name is skipped, at little cost.

    A lone surrogate comes back as an escape, since no page, terminal or URL could encode it.
    """
    try:
        return msgspec.json.decode(data, type=shape, strict=False)
    except msgspec.DecodeError:  # Python writes those, and infinity, and no quick reader takes both.
        text = data if isinstance(data, str) else data.decode()
        escaped = _ESCAPE.sub(lambda found: f"\\{found[0]}" if found["lone"] else found[0], text)
        return msgspec.convert(json.loads(escaped), shape, strict=False)


class Instant(TypeDecorator[datetime]):
    """A time with a zone, stored in UTC. SQLite would drop the zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class AnyText(TypeDecorator[str]):
    """Text from anywhere, a crashing compiler too. What a database would refuse is stored as an escape."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", "\\0").encode(errors="backslashreplace").decode()


class Packed(TypeDecorator[Any]):
    """Compressed JSON, for large values that are only ever read whole."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes | None:
        return None if value is None else pack(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return None if value is None else unpack(value)


class Verbatim(Packed):
    """For names that go back to a subject, which must get them just as it gave them."""

    cache_ok = True

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(isal_zlib.decompress(value))
