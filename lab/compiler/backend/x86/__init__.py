"""The Mach nodes of x86-64, and the assembler that they write to."""
