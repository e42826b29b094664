"""Elementary functions that give the same bits on every machine.

`nearest` has those of `Math`. The `strict` modules have those that JDK 17 has only in C, with the results
that Java specifies for `StrictMath`: those of fdlibm. There the coefficients and the order of the operations
decide the last bit, so neither may change.
"""
