package jdk.internal.reflect;

import java.lang.reflect.Member;

/** The runtime uses a field, a method or a constructor directly, where the library would generate code. */
public final class Accessor implements FieldAccessor, MethodAccessor, ConstructorAccessor {
    private final Member member;
    private final Class<?> made;
    private final boolean isReadOnly;
    private boolean isSpecial;

    Accessor(Member member, Class<?> made, boolean isReadOnly) {
        this.member = member;
        this.made = made;
        this.isReadOnly = isReadOnly;
    }

    /** It calls that very method, whatever the receiver overrides. */
    public static MethodAccessor special(Member method) {
        Accessor accessor = new Accessor(method, null, false);
        accessor.isSpecial = true;
        return accessor;
    }

    public native Object newInstance(Object[] arguments);
    public native Object invoke(Object receiver, Object[] arguments);
    public native Object invoke(Object receiver, Object[] arguments, Class<?> caller);

    public native Object get(Object holder);
    public native boolean getBoolean(Object holder);
    public native byte getByte(Object holder);
    public native char getChar(Object holder);
    public native short getShort(Object holder);
    public native int getInt(Object holder);
    public native long getLong(Object holder);
    public native float getFloat(Object holder);
    public native double getDouble(Object holder);

    public native void set(Object holder, Object value);
    public native void setBoolean(Object holder, boolean value);
    public native void setByte(Object holder, byte value);
    public native void setChar(Object holder, char value);
    public native void setShort(Object holder, short value);
    public native void setInt(Object holder, int value);
    public native void setLong(Object holder, long value);
    public native void setFloat(Object holder, float value);
    public native void setDouble(Object holder, double value);
}
