"""Parses bytecode into a sea of nodes, inlining and pruning by the profile as it goes."""
