package java.lang.invoke;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteOrder;
import java.util.List;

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

class MethodHandleAmended {
    MethodType type;

    private MethodHandle self() { return (MethodHandle) (Object) this; }

    public MethodHandle asType(MethodType wanted) { return wanted == type ? self() : ((PlainHandle) this).adapted(wanted); }
    public MethodHandle bindTo(Object first) { return PlainHandle.inserting(self(), 0, new Object[] {first}); }
    public MethodHandle asCollector(int at, Class<?> array, int count) { return PlainHandle.collecting(self(), at, array, count); }
    public MethodHandle asSpreader(int at, Class<?> array, int count) { return PlainHandle.spreading(self(), at, array, count); }
    public MethodHandle asVarargsCollector(Class<?> array) { return PlainHandle.varargs(self(), array); }

    public Object invokeWithArguments(Object... given) throws Throwable {
        Object[] arguments = given == null ? new Object[0] : given;
        return PlainHandle.call(asType(MethodType.genericMethodType(arguments.length)), arguments);
    }
}

class MethodHandlesAmended {
    static MethodHandle arrayElementGetter(Class<?> array) { return PlainHandle.elementGetter(array); }
    static MethodHandle arrayElementSetter(Class<?> array) { return PlainHandle.elementSetter(array); }
    static MethodHandle empty(MethodType type) { return PlainHandle.constant(type, PlainHandle.zero(type.returnType())); }
    static MethodHandle zero(Class<?> type) { return empty(MethodType.methodType(type)); }
    static MethodHandle identity(Class<?> type) { return PlainHandle.identity(type); }
    static MethodHandle constant(Class<?> type, Object value) { return insertArguments(identity(type), 0, value); }
    static MethodHandle insertArguments(MethodHandle target, int at, Object... values) { return PlainHandle.inserting(target, at, values); }
    static MethodHandle dropArguments(MethodHandle target, int at, List<Class<?>> types) { return PlainHandle.dropping(target, at, types); }
    static MethodHandle dropArguments(MethodHandle target, int at, Class<?>... types) { return dropArguments(target, at, List.of(types)); }
    static MethodHandle filterReturnValue(MethodHandle target, MethodHandle filter) { return collectArguments(filter, 0, target); }

    static MethodHandle permuteArguments(MethodHandle target, MethodType type, int... order) {
        return PlainHandle.permuting(target, type, order.clone());
    }

    static MethodHandle guardWithTest(MethodHandle test, MethodHandle target, MethodHandle fallback) {
        return PlainHandle.guarding(test, target, fallback);
    }

    static MethodHandle catchException(MethodHandle target, Class<? extends Throwable> caught, MethodHandle handler) {
        return PlainHandle.catching(target, caught, handler);
    }

    static MethodHandle filterArguments(MethodHandle target, int at, MethodHandle... filters) {
        for (int i = filters.length - 1; i >= 0; i--) {
            if (filters[i] != null) target = collectArguments(target, at + i, filters[i]);
        }
        return target;
    }

    static MethodHandle collectArguments(MethodHandle target, int at, MethodHandle first) {
        MethodType type = withoutResultOf(first, target, at).insertParameterTypes(at, first.type().parameterList());
        return PlainHandle.combining(type, target, at, first, false);
    }

    static MethodHandle foldArguments(MethodHandle target, int at, MethodHandle first) {
        return PlainHandle.combining(withoutResultOf(first, target, at), target, at, first, true);
    }

    private static MethodType withoutResultOf(MethodHandle first, MethodHandle target, int at) {
        Class<?> result = first.type().returnType();
        if (result == void.class) return target.type();
        if (result != target.type().parameterType(at)) throw new IllegalArgumentException("target and filter types do not match");
        return target.type().dropParameterTypes(at, at + 1);
    }

    static native VarHandle arrayElementVarHandle(Class<?> arrayClass);
    static native VarHandle byteArrayViewVarHandle(Class<?> viewClass, ByteOrder order);
    static native VarHandle byteBufferViewVarHandle(Class<?> viewClass, ByteOrder order);
}

class MethodHandles$LookupAmended {
    MethodHandle unreflect(Method method) { return MemberHandles.calling(method.getDeclaringClass(), method); }
    MethodHandle unreflectConstructor(Constructor<?> constructor) { return MemberHandles.making(constructor); }
    MethodHandle unreflectGetter(Field field) { return MemberHandles.getting(field.getDeclaringClass(), field); }
    MethodHandle unreflectSetter(Field field) { return MemberHandles.setting(field.getDeclaringClass(), field); }

    MethodHandle findStatic(Class<?> owner, String name, MethodType type) throws ReflectiveOperationException {
        return MemberHandles.calling(owner, MemberHandles.method(owner, name, type, true));
    }

    MethodHandle findVirtual(Class<?> owner, String name, MethodType type) throws ReflectiveOperationException {
        return MemberHandles.calling(owner, MemberHandles.method(owner, name, type, false));
    }

    MethodHandle bind(Object receiver, String name, MethodType type) throws ReflectiveOperationException {
        return findVirtual(receiver.getClass(), name, type).bindTo(receiver);
    }

    MethodHandle findConstructor(Class<?> owner, MethodType type) throws NoSuchMethodException {
        return MemberHandles.making(owner.getDeclaredConstructor(type.parameterArray()));
    }

    MethodHandle findGetter(Class<?> owner, String name, Class<?> type) throws NoSuchFieldException {
        return MemberHandles.getting(owner, MemberHandles.field(owner, name, type));
    }

    MethodHandle findSetter(Class<?> owner, String name, Class<?> type) throws NoSuchFieldException {
        return MemberHandles.setting(owner, MemberHandles.field(owner, name, type));
    }

    MethodHandle findStaticGetter(Class<?> owner, String name, Class<?> type) throws NoSuchFieldException {
        return findGetter(owner, name, type);
    }

    MethodHandle findStaticSetter(Class<?> owner, String name, Class<?> type) throws NoSuchFieldException {
        return findSetter(owner, name, type);
    }

    native VarHandle findVarHandle(Class<?> holder, String name, Class<?> type);
    native VarHandle findStaticVarHandle(Class<?> holder, String name, Class<?> type);
    native VarHandle unreflectVarHandle(Field field);
}
