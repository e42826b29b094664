package java.lang.invoke;

import java.lang.reflect.Field;
import java.nio.ByteOrder;

/** The runtime makes handles of this very class, and makes their accesses. */
class VarHandleAmended {
    int coordinates, offset;
    boolean isFinal, isBigEndian;
    Class<?> holder, type;
    /** Empty arrays of those two classes, with which compiled code tests types. */
    Object holders, contents;

    Class<?> varType() { return type; }
    VarHandle withInvokeBehavior() { return (VarHandle) (Object) this; }
    VarHandle withInvokeExactBehavior() { return (VarHandle) (Object) this; }
}

class MethodHandlesAmended {
    static native VarHandle arrayElementVarHandle(Class<?> arrayClass);
    static native VarHandle byteArrayViewVarHandle(Class<?> viewClass, ByteOrder order);
    static native VarHandle byteBufferViewVarHandle(Class<?> viewClass, ByteOrder order);
}

class MethodHandles$LookupAmended {
    native VarHandle findVarHandle(Class<?> holder, String name, Class<?> type);
    native VarHandle findStaticVarHandle(Class<?> holder, String name, Class<?> type);
    native VarHandle unreflectVarHandle(Field field);
}
