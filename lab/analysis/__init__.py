"""Pure functions: metrics, scores and verdicts. Nothing here reads a file or a database."""
