from pathlib import Path

import pytest

from tests.java import compile_java


@pytest.fixture(scope="session")
def classes():
    sources = sorted(Path(__file__).with_name("java").glob("*.java"))
    return compile_java(*(source.read_text(encoding="utf-8") for source in sources))
