"""From the sea of nodes to x86-64: match, schedule, allocate registers, lay out, encode."""
