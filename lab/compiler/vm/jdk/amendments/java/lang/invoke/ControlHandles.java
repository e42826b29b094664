package java.lang.invoke;

import static java.lang.invoke.PlainHandle.call;
import static java.lang.invoke.PlainHandle.splice;

import java.util.List;
import sun.invoke.util.Wrapper;

/** Handles that loop, switch, clean up and cast. */
final class ControlHandles {
    /** Each clause that does not give void has a variable. Steps, tests and ends take those, and then the arguments. */
    static MethodHandle looping(MethodType type, List<MethodHandle> starts, List<MethodHandle> steps, List<MethodHandle> tests, List<MethodHandle> ends) {
        return PlainHandle.of(type, arguments -> {
            Object[] state = arguments;
            int variables = 0;
            for (MethodHandle start : starts) {
                Object value = call(start, arguments);
                if (hasResult(start)) state = splice(state, variables++, 0, new Object[] {value});
            }
            while (true) {
                for (int clause = 0, variable = 0; clause < steps.size(); clause++) {
                    Object value = call(steps.get(clause), state);
                    if (hasResult(starts.get(clause))) state[variable++] = value;
                    if (!(Boolean) call(tests.get(clause), state)) return call(ends.get(clause), state);
                }
            }
        });
    }

    static MethodHandle switching(MethodType type, MethodHandle fallback, MethodHandle[] cases) {
        return PlainHandle.of(type, arguments -> {
            int chosen = (Integer) arguments[0];
            return call(chosen >= 0 && chosen < cases.length ? cases[chosen] : fallback, arguments);
        });
    }

    static MethodHandle cleaning(MethodHandle target, MethodHandle cleanup) {
        return PlainHandle.of(target.type(), arguments -> {
            Throwable thrown = null;
            Object result = PlainHandle.zero(target.type().returnType());
            try {
                result = call(target, arguments);
            } catch (Throwable caught) {
                thrown = (Throwable) cleanup.type().parameterType(0).cast(caught);
            }
            result = call(cleanup, splice(arguments, 0, 0, hasResult(target) ? new Object[] {thrown, result} : new Object[] {thrown}));
            if (thrown != null) throw thrown;
            return result;
        });
    }

    static MethodHandle casting(MethodHandle target, MethodType type) {
        return PlainHandle.of(type, arguments -> {
            Object[] cast = new Object[arguments.length];
            for (int i = 0; i < cast.length; i++) cast[i] = cast(arguments[i], target.type().parameterType(i));
            return cast(call(target, cast), type.returnType());
        });
    }

    private static Object cast(Object value, Class<?> type) {
        if (value == null || type == void.class) return PlainHandle.zero(type);
        return type.isPrimitive() ? Wrapper.forPrimitiveType(type).wrap(value) : type.isInterface() ? value : type.cast(value);
    }

    private static boolean hasResult(MethodHandle handle) { return handle.type().returnType() != void.class; }
}
