package jdk.internal.reflect;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import jdk.internal.access.JavaLangReflectAccess;
import jdk.internal.access.SharedSecrets;

class ReflectionFactoryAmended {
    MethodAccessor newMethodAccessor(Method method) { return new Accessor(method, null, false); }
    MethodAccessor newMethodAccessor(Method method, boolean isCallerSensitive) { return newMethodAccessor(method); }

    ConstructorAccessor newConstructorAccessor(Constructor<?> constructor) {
        return new Accessor(constructor, constructor.getDeclaringClass(), false);
    }

    FieldAccessor newFieldAccessor(Field field, boolean overrides) {
        JavaLangReflectAccess access = SharedSecrets.getJavaLangReflectAccess();
        boolean mayBeSet = !Modifier.isFinal(field.getModifiers()) || overrides && !access.isTrustedFinalField(field);
        return new Accessor(field, null, !mayBeSet);
    }
}

/** Only JDK 25 has this class. */
class MethodHandleAccessorFactoryAmended {
    static ConstructorAccessorImpl newSerializableConstructorAccessor(Class<?> made, Constructor<?> constructor) {
        return new SerialAccessor(new Accessor(constructor, made, false));
    }
}

class SerialAccessor extends ConstructorAccessorImpl {
    private final Accessor accessor;

    SerialAccessor(Accessor accessor) { this.accessor = accessor; }

    public Object newInstance(Object[] arguments) { return accessor.newInstance(arguments); }
}
