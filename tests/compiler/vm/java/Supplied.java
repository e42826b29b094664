import java.io.*;
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.nio.*;
import java.util.*;
import java.util.concurrent.Callable;
import java.util.function.*;

/** What a JVM supplies to the library. With an argument, it does one thing that ours stops at or fixes. */
public class Supplied {
    record Point(int x, List<String> tags) implements Serializable {}

    static class Box {
        static long bits;
        final int size = 1;
        int[][] rows = new int[2][];

        int scaled(int by, String unit) { return 10 / by; }
    }

    static native void absent();

    static void show(Callable<Object> action) {
        try {
            System.out.println(action.call());
        } catch (Throwable e) {
            System.out.println(e + " from " + e.getCause());
        }
    }

    static int handled() {
        try {
            MethodHandle scaled = MethodHandles.lookup().findVirtual(Box.class, "scaled", MethodType.methodType(int.class, int.class, String.class));
            return (int) MethodHandles.insertArguments(scaled.bindTo(new Box()), 1, "m").invokeExact(2);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    static int depthOfFailure(int[] values, int at) { return at == 0 ? values[0] : depthOfFailure(values, at - 1); }

    static void everything() throws Exception {
        Method scaled = Box.class.getDeclaredMethod("scaled", int.class, String.class);
        show(() -> scaled.invoke(new Box(), (short) 5, "m") + " " + scaled);
        show(() -> scaled.invoke(new Box(), 0, "m"));
        show(() -> scaled.invoke(new Box(), 1));
        show(() -> Box.class.getDeclaredField("size").getLong(new Box()));
        show(() -> Point.class.getRecordComponents()[1].getGenericType() + " " + Point.class.toGenericString());
        show(() -> Array.newInstance(int.class, 2, 3).getClass().getSimpleName() + Array.get(new char[] {'c'}, 0));
        show(() -> Supplied.class.getClassLoader().loadClass("Supplied$Box").getDeclaringClass());
        show(() -> Supplied.class.getResourceAsStream("Supplied.class").read() + " " + String.class.getModule());
        show(() -> Function.identity() == Function.identity());
        show(() -> new Box().rows[1][0]);
        show(() -> (String) (Object) new Box());
        show(Supplied::handled);
        VarHandle bits = MethodHandles.lookup().findStaticVarHandle(Box.class, "bits", long.class);
        VarHandle ints = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
        show(() -> (long) bits.getAndBitwiseOr(5L) + " " + Box.bits + " " + (int) ints.get(new byte[] {0, 0, 0, 1, 2}, 1));
        show(() -> ByteBuffer.allocateDirect(8).putLong(0, 258).get(6));
        for (int i = 0; i < 300; i++) depthOfFailure(new int[1], 3);
        try {
            depthOfFailure(new int[0], 3);
        } catch (RuntimeException e) {
            System.out.println(Arrays.toString(e.getStackTrace()));
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        throw new IOException("uncaught", new Error());
    }

    public static void main(String[] args) throws Exception {
        switch (args.length == 0 ? "" : args[0]) {
            case "thread" -> new Thread(() -> {}, "worker").start();
            case "native" -> absent();
            case "file" -> new FileReader("notes.txt").close();
            case "wait" -> new java.util.concurrent.CountDownLatch(1).await();
            case "quiet" -> System.out.println("Hello");
            case "chance" -> System.out.println(List.of(System.nanoTime(), new Random().nextInt(), new Object(), Set.of(1, 2, 3, 4, 5)));
            default -> everything();
        }
    }
}
