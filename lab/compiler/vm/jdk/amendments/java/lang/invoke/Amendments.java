package java.lang.invoke;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** The runtime makes handles of this very class, and makes their accesses. */
class VarHandleAmended {
    int coordinates, offset;
    boolean isFinal, isBigEndian;
    Class<?> holder, type;
    /** Empty arrays of those two classes, with which compiled code tests types. */
    Object holders, contents;
    VarForm vform;
    boolean exact;

    /** For the library's own subclasses. Compiled code's tests must fail on those. */
    VarHandleAmended(VarForm form, boolean isExact) {
        vform = form;
        exact = isExact;
        holders = contents = new Void[0];
    }

    private VarHandle self() { return (VarHandle) (Object) this; }

    VarHandle withInvokeBehavior() { return self(); }
    VarHandle withInvokeExactBehavior() { return self(); }
    MethodHandle getMethodHandleUncached(int mode) { return AccessModes.handle(self(), VarHandle.AccessMode.values()[mode]); }
    boolean isAccessModeSupported(VarHandle.AccessMode mode) { return AccessModes.isSupported(self(), mode, isFinal); }

    MethodType accessModeTypeUncached(VarHandle.AccessType access) {
        return coordinates == 2 ? access.accessModeType(holder, type, int.class) : access.accessModeType(coordinates == 1 ? holder : null, type);
    }
}

class MethodHandleAmended {
    MethodType type;

    private MethodHandle self() { return (MethodHandle) (Object) this; }

    public MethodHandle asType(MethodType wanted) { return wanted == type ? self() : ((PlainHandle) this).adapted(wanted); }
    public MethodHandle bindTo(Object first) { return PlainHandle.inserting(self(), 0, new Object[] {first}); }
    public MethodHandle asCollector(int at, Class<?> array, int count) { return PlainHandle.collecting(self(), at, array, count); }
    public MethodHandle asSpreader(int at, Class<?> array, int count) { return PlainHandle.spreading(self(), at, array, count); }
    public MethodHandle asVarargsCollector(Class<?> array) { return PlainHandle.varargs(self(), array); }

    MethodHandle viewAsType(MethodType wanted, boolean isStrict) { return PlainHandle.of(wanted, it -> PlainHandle.call(self(), it)); }

    public Object invokeWithArguments(Object... given) throws Throwable {
        Object[] arguments = given == null ? new Object[0] : given;
        return PlainHandle.call(asType(MethodType.genericMethodType(arguments.length)), arguments);
    }
}

class MethodHandlesAmended {
    static MethodHandle arrayElementGetter(Class<?> array) { return PlainHandle.elementGetter(array); }
    static MethodHandle arrayElementSetter(Class<?> array) { return PlainHandle.elementSetter(array); }
    static MethodHandle arrayLength(Class<?> array) { return PlainHandle.of(MethodType.methodType(int.class, array), it -> Array.getLength(it[0])); }
    static MethodHandle dropReturn(MethodHandle target) { return target.asType(target.type().changeReturnType(void.class)); }
    static MethodHandle empty(MethodType type) { return PlainHandle.constant(type, PlainHandle.zero(type.returnType())); }
    static MethodHandle zero(Class<?> type) { return empty(MethodType.methodType(type)); }
    static MethodHandle identity(Class<?> type) { return PlainHandle.identity(type); }
    static MethodHandle constant(Class<?> type, Object value) { return insertArguments(identity(type), 0, value); }
    static MethodHandle insertArguments(MethodHandle target, int at, Object... values) { return PlainHandle.inserting(target, at, values); }
    static MethodHandle dropArguments(MethodHandle target, int at, List<Class<?>> types) { return PlainHandle.dropping(target, at, types); }
    static MethodHandle dropArguments(MethodHandle target, int at, Class<?>... types) { return dropArguments(target, at, List.of(types)); }
    static MethodHandle dropArguments0(MethodHandle target, int at, List<Class<?>> types) { return dropArguments(target, at, types); }
    static MethodHandle dropArgumentsTrusted(MethodHandle target, int at, Class<?>[] types) { return dropArguments(target, at, types); }
    static MethodHandle filterArgument(MethodHandle target, int at, MethodHandle filter) { return collectArguments(target, at, filter); }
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

    /** The filter's last argument is the target's result, and its others follow the target's. */
    static MethodHandle collectReturnValue(MethodHandle target, MethodHandle filter) {
        int count = target.type().parameterCount(), more = filter.type().parameterCount() - 1;
        MethodType type = target.type().changeReturnType(filter.type().returnType()).appendParameterTypes(filter.type().parameterList().subList(0, more));
        return PlainHandle.of(type, it -> {
            Object[] result = {PlainHandle.call(target, Arrays.copyOf(it, count))};
            return PlainHandle.call(filter, PlainHandle.splice(Arrays.copyOfRange(it, count, it.length), more, 0, result));
        });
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

/** The library has checked the arguments of these, and has given all their handles the full lists of parameters. */
class MethodHandleImplAmended {
    static MethodHandle throwException(MethodType type) { return PlainHandle.of(type, it -> { throw (Throwable) it[0]; }); }
    static MethodHandle makePairwiseConvert(MethodHandle target, MethodType type, boolean isStrict) { return ControlHandles.casting(target, type); }
    static MethodHandle makeTryFinally(MethodHandle target, MethodHandle cleanup, Class<?> result, List<Class<?>> types) { return ControlHandles.cleaning(target, cleanup); }
    static MethodHandle makeTryFinally(MethodHandle target, MethodHandle cleanup, Class<?> result, Class<?>[] types) { return ControlHandles.cleaning(target, cleanup); }
    static MethodHandle makeTableSwitch(MethodType type, MethodHandle fallback, MethodHandle[] cases) { return ControlHandles.switching(type, fallback, cases); }

    static MethodHandle makeLoop(Class<?> result, List<Class<?>> types, List<MethodHandle> starts, List<MethodHandle> steps,
            List<MethodHandle> tests, List<MethodHandle> ends) {
        return ControlHandles.looping(MethodType.methodType(result, types), starts, steps, tests, ends);
    }
}

class InvokersAmended {
    MethodType targetType;

    MethodHandle makeExactOrGeneralInvoker(boolean isExact) {
        return PlainHandle.of(targetType.invokerType(), it -> PlainHandle.callAs(
                (MethodHandle) it[0], targetType.returnType(), targetType.parameterArray(), isExact, PlainHandle.splice(it, 0, 1)));
    }

    MethodHandle makeVarHandleMethodInvoker(VarHandle.AccessMode mode, boolean isExact) {
        return PlainHandle.of(targetType.insertParameterTypes(0, VarHandle.class), it -> PlainHandle.call(
                AccessModes.handleFor((VarHandle) it[0], mode.methodName()).asType(targetType), PlainHandle.splice(it, 0, 1)));
    }
}

abstract class CallSiteAmended {
    abstract MethodHandle getTarget();

    MethodHandle makeDynamicInvoker() { return PlainHandle.of(((CallSite) (Object) this).type(), it -> PlainHandle.call(getTarget(), it)); }
}

/** For a program that calls these itself. They would generate hidden classes, and make proxies. */
class LambdaMetafactoryAmended {
    static CallSite metafactory(MethodHandles.Lookup caller, String name, MethodType factory, MethodType erased, MethodHandle body, MethodType exact) {
        return new ConstantCallSite(PlainHandle.of(factory, captured -> HandleProxy.of(factory.returnType(), PlainHandle.inserting(body, 0, captured).asType(exact))));
    }
}

class MethodHandleProxiesAmended {
    static Object asInterfaceInstance(Class<?> type, MethodHandle target) { return HandleProxy.of(type, target); }
    static boolean isWrapperInstance(Object instance) { return HandleProxy.behind(instance) != null; }
    static MethodHandle wrapperInstanceTarget(Object instance) { return HandleProxy.behind(instance).target(); }
    static Class<?> wrapperInstanceType(Object instance) { return HandleProxy.behind(instance).type(); }
}

class MethodHandles$LookupAmended {
    MethodHandleInfo revealDirect(MethodHandle handle) { return MemberHandles.revealed(handle); }
    MethodHandle unreflectSpecial(Method method, Class<?> caller) { return MemberHandles.callingSpecial(caller, method); }
    MethodHandle unreflect(Method method) { return MemberHandles.calling(method.getDeclaringClass(), method); }
    MethodHandle unreflectConstructor(Constructor<?> constructor) { return MemberHandles.making(constructor); }
    MethodHandle unreflectGetter(Field field) { return MemberHandles.getting(field.getDeclaringClass(), field); }
    MethodHandle unreflectSetter(Field field) throws IllegalAccessException { return MemberHandles.setting(field.getDeclaringClass(), field); }

    MethodHandle findStatic(Class<?> owner, String name, MethodType type) throws ReflectiveOperationException {
        return MemberHandles.calling(owner, MemberHandles.method(owner, name, type, true));
    }

    MethodHandle findVirtual(Class<?> owner, String name, MethodType type) throws ReflectiveOperationException {
        return MemberHandles.calling(owner, MemberHandles.method(owner, name, type, false));
    }

    MethodHandle findSpecial(Class<?> owner, String name, MethodType type, Class<?> caller) throws ReflectiveOperationException {
        return unreflectSpecial(MemberHandles.method(owner, name, type, false), caller);
    }

    MethodHandle bind(Object receiver, String name, MethodType type) throws ReflectiveOperationException {
        return findVirtual(receiver.getClass(), name, type).bindTo(receiver);
    }

    MethodHandle findConstructor(Class<?> owner, MethodType type) throws NoSuchMethodException {
        return MemberHandles.making(owner.getDeclaredConstructor(type.parameterArray()));
    }

    MethodHandle findGetter(Class<?> owner, String name, Class<?> type) throws ReflectiveOperationException {
        return MemberHandles.getting(owner, MemberHandles.field(owner, name, type, false));
    }

    MethodHandle findSetter(Class<?> owner, String name, Class<?> type) throws ReflectiveOperationException {
        return MemberHandles.setting(owner, MemberHandles.field(owner, name, type, false));
    }

    MethodHandle findStaticGetter(Class<?> owner, String name, Class<?> type) throws ReflectiveOperationException {
        return MemberHandles.getting(owner, MemberHandles.field(owner, name, type, true));
    }

    MethodHandle findStaticSetter(Class<?> owner, String name, Class<?> type) throws ReflectiveOperationException {
        return MemberHandles.setting(owner, MemberHandles.field(owner, name, type, true));
    }

    native VarHandle findVarHandle(Class<?> holder, String name, Class<?> type);
    native VarHandle findStaticVarHandle(Class<?> holder, String name, Class<?> type);
    native VarHandle unreflectVarHandle(Field field);
}
