"""The ways in which the compiler refuses work. Any other exception is a crash."""


class InputError(Exception):
    """A path, file or flag that the user gave is wrong. The message names the cause."""


class ClassFormatError(InputError):
    """A class file is damaged."""


class Bailout(Exception):
    """The compiler declines one method, which stays interpreted."""
