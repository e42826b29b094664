"""Helps to write a table of native methods, whose keys are such as `java/lang/Object.clone`."""

from typing import Any

from lab.compiler.vm.jdk.runtime import JdkRuntime
from lab.compiler.vm.natives import Native


def nothing(vm: JdkRuntime, *arguments: Any) -> int:
    """Does nothing, and gives 0, false or null."""
    return 0


def always(value: int) -> Native:
    return lambda vm, *arguments: value


def of_class(owner: str, methods: dict[str, Native], idle: str = "") -> dict[str, Native]:
    """Rows for a table of natives. The `idle` methods, separated by spaces, do nothing."""
    return {
        f"{owner}.{name}": native for name, native in (methods | dict.fromkeys(idle.split(), nothing)).items()
    }
