package java.lang.invoke;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import jdk.internal.reflect.ConstructorAccessor;
import jdk.internal.reflect.FieldAccessor;
import jdk.internal.reflect.MethodAccessor;
import jdk.internal.reflect.ReflectionFactory;

/** Handles on methods, constructors and fields, made of reflection. */
final class MemberHandles {
    private static final ReflectionFactory FACTORY = ReflectionFactory.getReflectionFactory();

    static Method method(Class<?> owner, String name, MethodType type, boolean isStatic) throws ReflectiveOperationException {
        for (Class<?> each = owner; each != null; each = each.getSuperclass()) {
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

    static Field field(Class<?> owner, String name, Class<?> type) throws NoSuchFieldException {
        for (Class<?> each = owner; each != null; each = each.getSuperclass()) {
            for (Field field : each.getDeclaredFields()) {
                if (field.getName().equals(name) && field.getType() == type) return field;
            }
        }
        throw new NoSuchFieldException("no such field: " + owner.getName() + "." + name);
    }

    static MethodHandle calling(Class<?> receiver, Method method) {
        MethodAccessor accessor = FACTORY.newMethodAccessor(method);
        if (Modifier.isStatic(method.getModifiers())) {
            return PlainHandle.reflecting(typeOf(method), method.isVarArgs(), it -> accessor.invoke(null, it));
        }
        return PlainHandle.reflecting(typeOf(method).insertParameterTypes(0, receiver), method.isVarArgs(),
                it -> accessor.invoke(it[0], Arrays.copyOfRange(it, 1, it.length)));
    }

    static MethodHandle making(Constructor<?> constructor) {
        ConstructorAccessor accessor = FACTORY.newConstructorAccessor(constructor);
        MethodType type = MethodType.methodType(constructor.getDeclaringClass(), constructor.getParameterTypes());
        return PlainHandle.reflecting(type, constructor.isVarArgs(), accessor::newInstance);
    }

    static MethodHandle getting(Class<?> holder, Field field) {
        FieldAccessor accessor = FACTORY.newFieldAccessor(field, true);
        return on(field, PlainHandle.of(MethodType.methodType(field.getType(), holder), it -> accessor.get(it[0])));
    }

    static MethodHandle setting(Class<?> holder, Field field) {
        FieldAccessor accessor = FACTORY.newFieldAccessor(field, true);
        return on(field, PlainHandle.of(MethodType.methodType(void.class, holder, field.getType()), it -> {
            accessor.set(it[0], it[1]);
            return null;
        }));
    }

    private static MethodHandle on(Field field, MethodHandle access) {
        return Modifier.isStatic(field.getModifiers()) ? access.bindTo(null) : access;
    }
}
