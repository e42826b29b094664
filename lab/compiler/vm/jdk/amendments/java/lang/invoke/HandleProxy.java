package java.lang.invoke;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Implements an interface's one abstract method by a handle. */
record HandleProxy(Class<?> type, MethodHandle target) implements InvocationHandler {
    static Object of(Class<?> type, MethodHandle target) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, new HandleProxy(type, target));
    }

    /** Null for any other object. */
    static HandleProxy behind(Object instance) {
        return Proxy.isProxyClass(instance.getClass()) && Proxy.getInvocationHandler(instance) instanceof HandleProxy it ? it : null;
    }

    public Object invoke(Object proxy, Method method, Object[] given) throws Throwable {
        Object[] arguments = given == null ? new Object[0] : given;
        if (method.isDefault() || method.getDeclaringClass() == Object.class) {
            return PlainHandle.call(MemberHandles.callingSpecial(type, method), PlainHandle.splice(arguments, 0, 0, proxy));
        }
        return PlainHandle.callAs(target, method.getReturnType(), method.getParameterTypes(), false, arguments);
    }
}
