"""The sea of nodes.

Nodes with an effect are fixed on a chain of control. Everything else floats, held only by its inputs, until
global code motion gives it a block. Each node owns its type (`value`) and its rewrites (`identity`, `ideal`);
`IdealGraph` owns the edges.
"""
