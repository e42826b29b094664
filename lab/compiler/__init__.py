"""A small optimizing JIT for JVM class files, modelled on HotSpot's C2. docs/compiler.md has its layout."""
