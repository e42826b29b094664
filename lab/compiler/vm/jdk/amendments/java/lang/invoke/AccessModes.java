package java.lang.invoke;

import java.lang.invoke.VarHandle.AccessMode;
import java.lang.invoke.VarHandle.AccessType;

/** A VarHandle's accesses as method handles. The runtime's own VarHandles have no form, and the library's have one. */
final class AccessModes {
    private static native Object access(VarHandle handle, String mode, Object[] arguments);

    /** The runtime calls this for an access through a VarHandle that the library made. */
    static MethodHandle handleFor(VarHandle handle, String mode) {
        return handle.getMethodHandle(AccessMode.valueFromMethodName(mode).ordinal()).bindTo(handle.asDirect());
    }

    /** Its first parameter is the VarHandle. */
    static MethodHandle handle(VarHandle handle, AccessMode mode) {
        MethodType type = handle.accessModeType(mode).insertParameterTypes(0, VarHandle.class);
        if (handle.vform == null) return PlainHandle.of(type, it -> access(handle, mode.methodName(), PlainHandle.splice(it, 0, 1)));
        MethodHandle found = inForm(handle.vform, mode);
        if (found == null) throw new UnsupportedOperationException();
        return found.viewAsType(type, false);
    }

    static boolean isSupported(VarHandle handle, AccessMode mode, boolean isFinal) {
        if (handle.vform != null) return inForm(handle.vform, mode) != null;
        Class<?> type = handle.varType();
        if (mode.methodName().startsWith("getAndAdd")) return !isFinal && type.isPrimitive() && type != boolean.class;
        if (mode.methodName().startsWith("getAndBitwise")) return !isFinal && type.isPrimitive() && type != float.class && type != double.class;
        return !isFinal || mode.at == AccessType.GET;
    }

    private static MethodHandle inForm(VarForm form, AccessMode mode) {
        MethodType type = form.getMethodType(mode.at.ordinal()).insertParameterTypes(0, VarHandle.class);
        try {
            return MethodHandles.Lookup.IMPL_LOOKUP.findStatic(form.implClass, mode.methodName(), type);
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }
}
