"""Running a process that is not trusted."""
