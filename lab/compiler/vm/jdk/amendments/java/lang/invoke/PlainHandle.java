package java.lang.invoke;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import jdk.internal.misc.Unsafe;
import sun.invoke.util.Wrapper;

/** A method handle that is a function of boxed arguments, where the library's would generate classes. */
final class PlainHandle extends MethodHandleAmended {
    interface Body {
        Object apply(Object[] arguments) throws Throwable;
    }

    private Body body;
    private boolean isVarargs;
    /** Null unless it is a member's own handle. */
    MethodHandleInfo member;

    static MethodHandle of(MethodType type, Body body) { return of(type, body, false); }

    static MethodHandle of(MethodType type, Body body, boolean isVarargs) {
        try {
            // MethodHandle's constructor would prepare a lambda form.
            PlainHandle handle = (PlainHandle) Unsafe.getUnsafe().allocateInstance(PlainHandle.class);
            handle.type = type;
            handle.body = body;
            handle.isVarargs = isVarargs;
            return (MethodHandle) (Object) handle;
        } catch (InstantiationException impossible) {
            throw new InternalError(impossible);
        }
    }

    /** For a body that uses reflection, which wraps what is thrown. */
    static MethodHandle reflecting(MethodType type, boolean isVarargs, Body body) {
        return of(type, arguments -> {
            try {
                return body.apply(arguments);
            } catch (InvocationTargetException wrapped) {
                throw wrapped.getCause();
            }
        }, isVarargs);
    }

    static Object call(MethodHandle handle, Object... arguments) throws Throwable {
        return ((PlainHandle) (Object) handle).body.apply(arguments);
    }

    /** The runtime calls this for `invoke` and `invokeExact`, with the types of the call. */
    static Object callAs(MethodHandle handle, Class<?> result, Class<?>[] parameters, boolean isExact, Object[] arguments)
            throws Throwable {
        MethodType type = MethodType.methodType(result, parameters);
        if (isExact && type != handle.type()) throw Invokers.newWrongMethodTypeException(handle.type(), type);
        return call(handle.asType(type), arguments);
    }

    public boolean isVarargsCollector() { return isVarargs; }
    public MethodHandle asFixedArity() { return of(type, body); }

    MethodHandle adapted(MethodType wanted) {
        int last = type.parameterCount() - 1, given = wanted.parameterCount();
        if (isVarargs && given >= last && !(given == last + 1 && type.lastParameterType().isAssignableFrom(wanted.lastParameterType()))) {
            return collecting(asFixedArity(), last, type.lastParameterType(), given - last).asType(wanted);
        }
        if (!type.isConvertibleTo(wanted)) throw new WrongMethodTypeException("cannot convert " + this + " to " + wanted);
        return of(wanted, arguments -> {
            Object[] converted = new Object[given];
            for (int i = 0; i < given; i++) converted[i] = convert(arguments[i], type.parameterType(i));
            Object result = body.apply(converted);
            return type.returnType() == void.class ? zero(wanted.returnType()) : convert(result, wanted.returnType());
        });
    }

    static Object convert(Object value, Class<?> type) {
        if (type == void.class) return null;
        if (!type.isPrimitive()) return type.cast(value);
        Wrapper wanted = Wrapper.forPrimitiveType(type);
        boolean widens = Wrapper.isWrapperType(value.getClass()) && wanted.isConvertibleFrom(Wrapper.forWrapperType(value.getClass()));
        return widens ? wanted.wrap(value) : wanted.wrapperType().cast(value);
    }

    static Object zero(Class<?> type) {
        return type.isPrimitive() && type != void.class ? Array.get(Array.newInstance(type, 1), 0) : null;
    }

    /** A copy in which `inserted` takes the place of `count` arguments. */
    static Object[] splice(Object[] arguments, int at, int count, Object... inserted) {
        Object[] spliced = Arrays.copyOf(arguments, arguments.length - count + inserted.length);
        System.arraycopy(inserted, 0, spliced, at, inserted.length);
        System.arraycopy(arguments, at + count, spliced, at + inserted.length, arguments.length - at - count);
        return spliced;
    }

    static MethodHandle varargs(MethodHandle target, Class<?> arrayType) {
        MethodType type = target.type().changeParameterType(target.type().parameterCount() - 1, arrayType);
        return of(type, arguments -> call(target, arguments), true);
    }

    static MethodHandle collecting(MethodHandle target, int at, Class<?> arrayType, int count) {
        return of(target.type().asCollectorType(arrayType, at, count), arguments -> {
            Object array = Array.newInstance(arrayType.getComponentType(), count);
            for (int i = 0; i < count; i++) Array.set(array, i, arguments[at + i]);
            return call(target, splice(arguments, at, count, new Object[] {array}));
        });
    }

    static MethodHandle spreading(MethodHandle target, int at, Class<?> arrayType, int count) {
        MethodType type = target.type().dropParameterTypes(at, at + count).insertParameterTypes(at, arrayType);
        return of(type, arguments -> {
            Object[] spread = new Object[count];
            if ((count > 0 || arguments[at] != null) && Array.getLength(arguments[at]) != count) throw new IllegalArgumentException("array is not of length " + count);
            for (int i = 0; i < count; i++) spread[i] = convert(Array.get(arguments[at], i), target.type().parameterType(at + i));
            return call(target, splice(arguments, at, 1, spread));
        });
    }

    static MethodHandle inserting(MethodHandle target, int at, Object... values) {
        Object[] bound = new Object[values.length];
        for (int i = 0; i < bound.length; i++) bound[i] = convert(values[i], target.type().parameterType(at + i));
        return of(target.type().dropParameterTypes(at, at + bound.length), arguments -> call(target, splice(arguments, at, 0, bound)));
    }

    static MethodHandle dropping(MethodHandle target, int at, List<Class<?>> types) {
        int count = types.size();
        return of(target.type().insertParameterTypes(at, types), arguments -> call(target, splice(arguments, at, count)));
    }

    /** The result of `first` goes in at `at`. Its own arguments come from there, and stay if `keeps`. */
    static MethodHandle combining(MethodType type, MethodHandle target, int at, MethodHandle first, boolean keeps) {
        int count = first.type().parameterCount();
        return of(type, arguments -> {
            Object result = call(first, Arrays.copyOfRange(arguments, at, at + count));
            Object[] inserted = first.type().returnType() == void.class ? new Object[0] : new Object[] {result};
            return call(target, splice(arguments, at, keeps ? 0 : count, inserted));
        });
    }

    static MethodHandle permuting(MethodHandle target, MethodType type, int[] order) {
        return of(type, arguments -> {
            Object[] permuted = new Object[order.length];
            for (int i = 0; i < order.length; i++) permuted[i] = arguments[order[i]];
            return call(target, permuted);
        });
    }

    static MethodHandle guarding(MethodHandle test, MethodHandle target, MethodHandle fallback) {
        int count = test.type().parameterCount();
        return of(target.type(), arguments -> call((Boolean) call(test, Arrays.copyOf(arguments, count)) ? target : fallback, arguments));
    }

    static MethodHandle catching(MethodHandle target, Class<?> caught, MethodHandle handler) {
        return of(target.type(), arguments -> {
            try {
                return call(target, arguments);
            } catch (Throwable thrown) {
                if (!caught.isInstance(thrown)) throw thrown;
                return call(handler, Arrays.copyOf(splice(arguments, 0, 0, thrown), handler.type().parameterCount()));
            }
        });
    }

    static MethodHandle constant(MethodType type, Object value) { return of(type, arguments -> value); }
    static MethodHandle identity(Class<?> type) { return of(MethodType.methodType(type, type), arguments -> arguments[0]); }

    static MethodHandle elementGetter(Class<?> array) {
        return of(MethodType.methodType(array.getComponentType(), array, int.class), it -> Array.get(it[0], (Integer) it[1]));
    }

    static MethodHandle elementSetter(Class<?> array) {
        return of(MethodType.methodType(void.class, array, int.class, array.getComponentType()), it -> {
            if (it[0] instanceof Object[] references) references[(Integer) it[1]] = it[2];
            else Array.set(it[0], (Integer) it[1], it[2]);
            return null;
        });
    }
}
