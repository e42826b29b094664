"""A corpus's programs and their arguments, which are written as a shell would read them."""

import shlex
from collections.abc import Iterable, Sequence

from lab.errors import LabError

MAX_ARGUMENTS_BYTES = 2**16  # Of one program. Any system can start a command that is this long.


def of_commands(commands: Iterable[str]) -> dict[str, list[str]]:
    """From `p.Main 1000 "a b"`, or only `p.Main`, to the arguments of `p/Main`."""
    found: dict[str, list[str]] = {}
    for main, *rest in (command.split(maxsplit=1) for command in commands if command.strip()):
        program, given = main.replace(".", "/"), words("".join(rest), main)
        if given and found.get(program) not in (None, [], given):
            raise LabError(f"{main} is given two lists of arguments. Put the other in a second corpus.")
        found[program] = given or found.get(program, [])
    return found


def command(program: str, arguments: Sequence[str]) -> str:
    return f"{program} {shlex.join(arguments)}".rstrip()


def words(text: str, program: str) -> list[str]:
    if len(text.encode(errors="replace")) > MAX_ARGUMENTS_BYTES:
        raise LabError(
            f"The arguments of {program} are longer than the limit of {MAX_ARGUMENTS_BYTES:,} bytes."
        )
    if "\N{REPLACEMENT CHARACTER}" in text:
        raise LabError(f"The arguments of {program} are not UTF-8.")
    try:
        found = shlex.split(text)
    except ValueError as error:
        raise LabError(f"The arguments of {program} cannot be read: {str(error).lower()}.") from None
    if any(each in "\0\r\n" or "\ud800" <= each <= "\udfff" for word in found for each in word):
        raise LabError(f"An argument of {program} is not one line of text.")
    return found
