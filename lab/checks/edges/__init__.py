"""Every operation, on the values and in the shapes at which compilers go wrong."""
