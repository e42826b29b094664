"""The real JDKs that tests record on and measure."""

import os
from pathlib import Path

from lab.subjects.hotspot.jdk import Jdk
from tests.java import run_java, tool
from tests.needs import require


def default_jdk():
    return Jdk.at(Path(tool("javac")).resolve().parents[1])


def jdk25():
    return Jdk.at(Path(require(os.environ.get("JDK25_HOME"), "needs JDK25_HOME, the folder of a JDK 25")))


def run_on_java(jdk, paths, main, *args):
    """With the locale, the charset and the zone that our VM fixes."""
    settings = ["user.language=en", "user.country=US", "user.timezone=UTC", "stderr.encoding=UTF-8"]
    return run_java(paths, main, *args, options=[f"-D{each}" for each in settings], java=jdk.java)
