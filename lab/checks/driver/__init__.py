"""The Java that calls kernels and prints what they did. It is only ever interpreted."""
