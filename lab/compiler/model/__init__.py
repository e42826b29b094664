"""What the compiler and the VM both need to know: classes, memory layout, arithmetic, profiles, the ABI."""
