"""What people may call a corpus, a subject, a build or a schedule."""

import re

from lab.errors import LabError

_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)


def check_name(name: str, of: str) -> None:
    if not _NAME.fullmatch(name):
        raise LabError(
            f"{name!r} cannot name a {of}. Use up to 64 letters, digits, dots, dashes and underscores, "
            "with a letter or digit first."
        )
