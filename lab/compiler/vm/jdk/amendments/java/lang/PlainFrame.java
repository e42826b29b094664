package java.lang;

import java.util.Arrays;
import java.util.stream.Stream;

/** What a StackWalker sees: the elements of a stack trace. */
record PlainFrame(StackTraceElement toStackTraceElement) implements StackWalker.StackFrame {
    static Stream<StackWalker.StackFrame> ofCallers() {
        return Arrays.stream(new Throwable().getStackTrace()).skip(2).map(PlainFrame::new);
    }

    public String getClassName() { return toStackTraceElement.getClassName(); }
    public String getMethodName() { return toStackTraceElement.getMethodName(); }
    public String getFileName() { return toStackTraceElement.getFileName(); }
    public int getLineNumber() { return toStackTraceElement.getLineNumber(); }
    public int getByteCodeIndex() { return -1; }
    public boolean isNativeMethod() { return false; }
    public String toString() { return toStackTraceElement.toString(); }

    public Class<?> getDeclaringClass() {
        try {
            return Class.forName(getClassName(), false, ClassLoader.getSystemClassLoader());
        } catch (ClassNotFoundException e) {
            throw new InternalError(e);
        }
    }
}
