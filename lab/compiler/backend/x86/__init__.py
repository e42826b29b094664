"""The Mach nodes of x86-64."""
