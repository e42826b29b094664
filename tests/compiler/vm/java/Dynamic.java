import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.io.*;
import java.lang.annotation.*;
import java.lang.invoke.*;
import java.lang.ref.*;
import java.lang.reflect.*;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.CompletableFuture;
import java.util.function.*;
import java.util.zip.*;

/** What HotSpot does with generated classes or in C: handles, proxies, serialized lambdas and zlib. */
public class Dynamic {
    @Target(ElementType.TYPE_USE) @Retention(RetentionPolicy.RUNTIME) @interface Plain {}

    public interface Named {
        String name();
        default String greeting(int times) { return name().repeat(times); }
    }

    interface Action { Object run() throws Throwable; }

    List<@Plain String> names;
    int count;

    static String cleanUp(Throwable thrown, String result) {
        System.out.println("after " + thrown);
        return result + "!";
    }

    @Override public String toString() { return "overridden"; }
    @Override public int hashCode() { return 255; }

    static void show(Action action) {
        try {
            System.out.println(action.run());
        } catch (Throwable e) {
            System.out.println(e);
        }
    }

    static void handles() throws Throwable {
        MethodHandle sum = lookup().findStatic(Integer.class, "sum", methodType(int.class, int.class, int.class));
        MethodHandle cleanUp = lookup().findStatic(Dynamic.class, "cleanUp", methodType(String.class, Throwable.class, String.class));
        MethodHandle concat = lookup().findVirtual(String.class, "concat", methodType(String.class, String.class));
        show(() -> (int) countedLoop(constant(int.class, 5), null, sum).invokeExact());
        show(() -> iteratedLoop(null, constant(String.class, ">"), concat).invoke(List.of("a", "b")));
        show(() -> tryFinally(concat, cleanUp).invoke("a", "b"));
        show(() -> tryFinally(throwException(String.class, IOException.class), cleanUp).invoke(new IOException("lost")));
        show(() -> tableSwitch(sum, empty(sum.type())).invoke(0, 2) + " " + tableSwitch(sum, empty(sum.type())).invoke(1, 2));
        show(() -> explicitCastArguments(sum, methodType(byte.class, double.class, Object.class)).invoke(200.5, true));
        show(() -> spreadInvoker(sum.type(), 1).invoke(sum, 1, new Object[] {2}) + " " + dropReturn(sum));
        show(() -> arrayLength(int[].class).invoke(arrayConstructor(int[].class).invoke(3)));
        show(() -> lookup().findSpecial(Object.class, "toString", methodType(String.class), Dynamic.class).invoke(new Dynamic()));
        show(() -> lookup().revealDirect(concat) + " " + reflectAs(Method.class, sum));
        show(() -> MethodHandleProxies.asInterfaceInstance(Named.class, constant(String.class, "ab")).greeting(2));
        CallSite site = new MutableCallSite(sum.type());
        show(() -> site.dynamicInvoker().invoke(1, 2));
        site.setTarget(sum);
        show(() -> site.dynamicInvoker().invoke(1, 2));
        MethodType unary = methodType(int.class, int.class);
        CallSite adder = LambdaMetafactory.metafactory(lookup(), "applyAsInt", methodType(IntUnaryOperator.class, int.class), unary, sum, unary);
        show(() -> ((IntUnaryOperator) adder.getTarget().invokeExact(4)).applyAsInt(5));
        VarHandle count = lookup().findVarHandle(Dynamic.class, "count", int.class);
        show(() -> count.toMethodHandle(VarHandle.AccessMode.COMPARE_AND_SET).invoke(new Dynamic(), 0, 1) + " " + count.coordinateTypes());
    }

    static Object sentAndRead(Object value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(value);
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static String zippedWithDictionary(byte[] dictionary, byte[] text) throws Exception {
        Deflater deflater = new Deflater();
        deflater.setDictionary(dictionary);
        deflater.setInput(text);
        deflater.finish();
        ByteBuffer zipped = ByteBuffer.allocateDirect(64);
        deflater.deflate(zipped);
        Inflater inflater = new Inflater();
        inflater.setInput(zipped.flip());
        byte[] back = new byte[64];
        System.out.println(inflater.inflate(back) + " " + inflater.needsDictionary() + " " + inflater.getAdler());
        inflater.setDictionary(dictionary);
        return new String(back, 0, inflater.inflate(back)) + " " + inflater.finished();
    }

    public static void main(String[] args) throws Throwable {
        handles();
        InvocationHandler handler = (proxy, method, given) -> method.isDefault() ? InvocationHandler.invokeDefault(proxy, method, given) : "x";
        show(() -> ((Named) Proxy.newProxyInstance(Dynamic.class.getClassLoader(), new Class<?>[] {Named.class}, handler)).greeting(3));
        long captured = args.length + 7;
        show(() -> ((LongSupplier) sentAndRead((LongSupplier & Serializable) () -> captured + args.length)).getAsLong());
        show(() -> zippedWithDictionary("hello".getBytes(), "hello, hello".getBytes()));
        show(() -> Dynamic.class.getDeclaredField("names").getAnnotatedType());
        show(() -> InetAddress.getByAddress(new byte[] {10, 0, 0, 1}).isSiteLocalAddress());
        show(() -> CompletableFuture.supplyAsync(() -> List.of(1, 2, 3).parallelStream().reduce(0, Integer::sum)).thenApplyAsync(it -> -it).join());
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        show(() -> new WeakReference<>(queue, queue).enqueue() && queue.poll() != null);
        show(() -> Math.cosh(1.7) + " " + Math.tanh(0.4) + " " + Math.cbrt(0.7) + " " + StrictMath.sin(1e22));
    }
}
