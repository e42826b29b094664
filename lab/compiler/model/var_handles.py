"""The access modes of a VarHandle that the VM and the compiler have."""

VAR_HANDLE = "java/lang/invoke/VarHandle"

OPERAND_COUNTS = {
    **dict.fromkeys(["get", "getVolatile"], 0),
    **dict.fromkeys(["set", "setVolatile", "getAndSet", "getAndAdd"], 1),
    **dict.fromkeys(["compareAndSet", "weakCompareAndSet", "compareAndExchange"], 2),
}
"""How many values follow the object."""
