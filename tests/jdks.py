"""The real JDKs that tests record on and measure."""

import os
from pathlib import Path

from lab.subjects.hotspot.jdk import Jdk
from tests.java import tool
from tests.needs import require


def default_jdk():
    return Jdk.at(Path(tool("javac")).resolve().parents[1])


def jdk25():
    return Jdk.at(Path(require(os.environ.get("JDK25_HOME"), "needs JDK25_HOME, the folder of a JDK 25")))
