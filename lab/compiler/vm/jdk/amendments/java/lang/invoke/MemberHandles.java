package java.lang.invoke;

import static java.lang.invoke.MethodHandleInfo.*;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import jdk.internal.reflect.Accessor;
import jdk.internal.reflect.ConstructorAccessor;
import jdk.internal.reflect.FieldAccessor;
import jdk.internal.reflect.MethodAccessor;
import jdk.internal.reflect.ReflectionFactory;

/** Handles on methods, constructors and fields, made of reflection. */
final class MemberHandles {
    private static final ReflectionFactory FACTORY = ReflectionFactory.getReflectionFactory();

    static Method method(Class<?> owner, String name, MethodType type, boolean isStatic) throws ReflectiveOperationException {
        for (Class<?> each = owner; each != null; each = each.isInterface() ? Object.class : each.getSuperclass()) {
            for (Method method : each.getDeclaredMethods()) {
                if (matches(method, name, type, isStatic)) return method;
            }
        }
        for (Method method : owner.getMethods()) {
            if (matches(method, name, type, isStatic)) return method;
        }
        String kind = isStatic ? "/invokeStatic" : owner.isInterface() ? "/invokeInterface" : "/invokeVirtual";
        throw new NoSuchMethodException("no such method: " + owner.getName() + "." + name + type + kind);
    }

    private static boolean matches(Method method, String name, MethodType type, boolean isStatic) throws IllegalAccessException {
        if (!method.getName().equals(name) || typeOf(method) != type) return false;
        if (Modifier.isStatic(method.getModifiers()) != isStatic) throw new IllegalAccessException("no such method: " + method);
        return true;
    }

    private static MethodType typeOf(Method method) {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes());
    }

    static Field field(Class<?> owner, String name, Class<?> type, boolean isStatic) throws ReflectiveOperationException {
        Field field = inherited(owner, name, type);
        if (field == null) throw new NoSuchFieldException("no such field: " + owner.getName() + "." + name);
        if (Modifier.isStatic(field.getModifiers()) != isStatic) throw new IllegalAccessException("no such field: " + field);
        return field;
    }

    /** In the order in which the JVM resolves a field. Null if there is none. */
    private static Field inherited(Class<?> owner, String name, Class<?> type) {
        if (owner == null) return null;
        for (Field field : owner.getDeclaredFields()) {
            if (field.getName().equals(name) && field.getType() == type) return field;
        }
        for (Class<?> each : owner.getInterfaces()) {
            Field field = inherited(each, name, type);
            if (field != null) return field;
        }
        return inherited(owner.getSuperclass(), name, type);
    }

    static MethodHandle calling(Class<?> receiver, Method method) {
        MethodAccessor accessor = FACTORY.newMethodAccessor(method);
        if (!Modifier.isStatic(method.getModifiers())) {
            return calling(receiver, method, accessor, receiver.isInterface() ? REF_invokeInterface : REF_invokeVirtual);
        }
        MethodHandle handle = PlainHandle.reflecting(typeOf(method), method.isVarArgs(), it -> accessor.invoke(null, it));
        return direct(handle, REF_invokeStatic, method, typeOf(method));
    }

    static MethodHandle callingSpecial(Class<?> receiver, Method method) {
        return calling(receiver, method, Accessor.special(method), REF_invokeSpecial);
    }

    private static MethodHandle calling(Class<?> receiver, Method method, MethodAccessor accessor, int kind) {
        MethodHandle handle = PlainHandle.reflecting(typeOf(method).insertParameterTypes(0, receiver), method.isVarArgs(),
                it -> accessor.invoke(it[0], Arrays.copyOfRange(it, 1, it.length)));
        return direct(handle, kind, method, typeOf(method));
    }

    static MethodHandle making(Constructor<?> constructor) {
        ConstructorAccessor accessor = FACTORY.newConstructorAccessor(constructor);
        MethodType type = MethodType.methodType(constructor.getDeclaringClass(), constructor.getParameterTypes());
        MethodHandle handle = PlainHandle.reflecting(type, constructor.isVarArgs(), accessor::newInstance);
        return direct(handle, REF_newInvokeSpecial, constructor, type.changeReturnType(void.class));
    }

    static MethodHandle getting(Class<?> holder, Field field) {
        FieldAccessor accessor = FACTORY.newFieldAccessor(field, true);
        return on(field, REF_getField, REF_getStatic, PlainHandle.of(MethodType.methodType(field.getType(), holder), it -> accessor.get(it[0])));
    }

    @SuppressWarnings("deprecation") // Only isAccessible tells whether setAccessible was called.
    static MethodHandle setting(Class<?> holder, Field field) throws IllegalAccessException {
        if (Modifier.isFinal(field.getModifiers()) && !field.isAccessible()) throw new IllegalAccessException("final field has no write access: " + field);
        FieldAccessor accessor = FACTORY.newFieldAccessor(field, true);
        return on(field, REF_putField, REF_putStatic, PlainHandle.of(MethodType.methodType(void.class, holder, field.getType()), it -> {
            accessor.set(it[0], it[1]);
            return null;
        }));
    }

    private static MethodHandle on(Field field, int kind, int staticKind, MethodHandle access) {
        MethodType type = access.type().dropParameterTypes(0, 1);
        return Modifier.isStatic(field.getModifiers()) ? direct(access.bindTo(null), staticKind, field, type) : direct(access, kind, field, type);
    }

    private static MethodHandle direct(MethodHandle handle, int kind, Member member, MethodType type) {
        ((PlainHandle) (Object) handle).member = new Info(kind, member, type);
        return handle;
    }

    static MethodHandleInfo revealed(MethodHandle handle) {
        MethodHandleInfo member = ((PlainHandle) (Object) handle).member;
        if (member == null) throw new IllegalArgumentException("not a direct method handle");
        return member;
    }

    private record Info(int getReferenceKind, Member member, MethodType getMethodType) implements MethodHandleInfo {
        public Class<?> getDeclaringClass() { return member.getDeclaringClass(); }
        public String getName() { return member instanceof Constructor ? "<init>" : member.getName(); }
        public int getModifiers() { return member.getModifiers(); }
        public <T extends Member> T reflectAs(Class<T> expected, MethodHandles.Lookup lookup) { return expected.cast(member); }
        public String toString() { return MethodHandleInfo.toString(getReferenceKind, getDeclaringClass(), getName(), getMethodType); }
    }
}
