import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** What a JVM refuses and in which words, beside the nearest things that it allows. */
public class Refusals {
    interface Action { Object run() throws Throwable; }

    interface Named { String NAME = "name".trim(); }

    static class Box implements Named {
        static int count;
        final int size = "a".length();
        int weight;

        int first(long skipped, int[] values) { return values[0]; }
    }

    static void show(Action action) {
        try {
            System.out.println(action.run());
        } catch (Throwable e) {
            System.out.println(e);
        }
    }

    /** Where HotSpot's message is longer than ours. */
    static void showClass(Action action) {
        try {
            System.out.println(action.run());
        } catch (Throwable e) {
            System.out.println(e.getClass());
        }
    }

    static int replaced(int[] values) {
        values = null;
        return values[0];
    }

    static int writes(VarHandle handle, Box box) {
        try {
            handle.set(box, 5);
            return 1;
        } catch (UnsupportedOperationException e) {
            return 0;
        }
    }

    static void handles() throws Exception {
        showClass(() -> lookup().findVirtual(Runnable.class, "hashCode", methodType(int.class)));
        showClass(() -> lookup().findStaticGetter(Box.class, "NAME", String.class).invoke());
        showClass(() -> lookup().findGetter(Box.class, "count", int.class));
        showClass(() -> lookup().findStaticGetter(Box.class, "weight", int.class));
        showClass(() -> lookup().findSetter(Box.class, "size", int.class));
        showClass(() -> constant(int.class, 1).asSpreader(int[].class, 0).invoke(new int[2]));
        showClass(() -> arrayElementSetter(Object[].class).invoke(new String[1], 0, 1));
        VarHandle ints = byteBufferViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        show(() -> { ints.set(ByteBuffer.allocate(8).asReadOnlyBuffer(), 0, 1); return "written"; });
        show(() -> (int) ints.get(ByteBuffer.allocate(8), 5));

        VarHandle size = lookup().findVarHandle(Box.class, "size", int.class);
        int written = 0;
        for (int untilCompiled = 0; untilCompiled < 400; untilCompiled++) written += writes(size, new Box());
        System.out.println(written);
    }

    static void compression() throws Exception {
        Deflater primed = new Deflater(), raw = new Deflater(6, true), empty = new Deflater();
        byte[] packed = new byte[32];
        primed.setDictionary(new byte[] {1, 2});
        raw.setInput(new byte[] {1, 2});
        raw.deflate(packed);
        empty.finish();
        Inflater inflater = new Inflater();
        inflater.setInput(packed, 0, empty.deflate(packed));
        inflater.inflate(new byte[0]);
        System.out.println(primed.getAdler() + " " + raw.getAdler() + " " + inflater.finished());
    }

    public static void main(String[] args) throws Exception {
        handles();
        compression();
        show(() -> new Box().first(1, null));
        show(() -> replaced(new int[1]));
        show(() -> Class.forName("[[LAbsent;"));
        show(() -> {
            try {
                return Class.forName("Absent");
            } catch (ClassNotFoundException e) {
                return e.initCause(new Error());
            }
        });
        Field weight = Box.class.getDeclaredField("weight");
        show(() -> { weight.setBoolean(new Box(), true); return "set"; });
        show(() -> { weight.setFloat(new Box(), 0.1f); return "set"; });
        Thread.currentThread().interrupt();
        show(() -> { synchronized (weight) { weight.wait(1); return "waited"; } });
        for (int i = 0; i < 2; i++) {
            Thread hook = new Thread(() -> { throw new Error(); });
            hook.setUncaughtExceptionHandler((thread, e) -> System.out.println("hook " + e));
            Runtime.getRuntime().addShutdownHook(hook);
        }
    }
}
