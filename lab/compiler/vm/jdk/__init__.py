"""What a JDK's library needs of a JVM.

`vm` starts the library, which runs its own `System.initPhase1`. `runtime` has its strings, mirrors and
errors. Most other modules hold a table of native methods. `amendments` is Java that replaces the few methods
which expect HotSpot or an operating system; `classfile/library.py` says how it is merged.
"""
