from tests.compiler.interpreted import classes, start

__all__ = ["classes", "start"]
