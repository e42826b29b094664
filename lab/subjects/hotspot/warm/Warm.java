package jitlab;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Calls a program's main until it is warm, and then between two pauses at which the lab reads the clock. */
public final class Warm {
    private static final long STRETCH_NANOS = 150_000_000;

    public static void main(String[] arguments) throws Exception {
        InputStream pause = System.in;
        PrintStream lab = System.out;
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(new OutputStream() {
            @Override public void write(int one) {}
            @Override public void write(byte[] all, int from, int length) {}
        }));
        Method main = Class.forName(arguments[0].replace('/', '.')).getMethod("main", String[].class);
        main.setAccessible(true);
        for (int stretch = 0; stretch < 2; stretch++) {
            long calls = 0;
            for (long end = System.nanoTime() + STRETCH_NANOS; calls == 0 || System.nanoTime() < end; calls++) {
                main.invoke(null, (Object) Arrays.copyOfRange(arguments, 1, arguments.length));
            }
            lab.println("calls " + calls);
            lab.flush();
            pause.read();
        }
        Runtime.getRuntime().halt(0);
    }
}
