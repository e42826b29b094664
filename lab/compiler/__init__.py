"""A small optimizing JIT for JVM class files, modelled on HotSpot's C2."""
