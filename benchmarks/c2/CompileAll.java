import java.lang.reflect.Executable;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import jdk.test.whitebox.WhiteBox;

/** Has C2 compile every method of the jars named, which are also on the class path. */
public class CompileAll {
    private static final int C2 = 4;
    private static final int METHOD_ENTRY = -1;

    public static void main(String[] jars) throws Exception {
        List<Executable> methods = new ArrayList<>();
        for (String jar : jars) {
            for (var entry : new JarFile(jar).stream().toList()) {
                if (!entry.getName().endsWith(".class") || entry.getName().contains("-")) continue;
                try {
                    // Initialized first, or C2 would replace most of the code by traps.
                    String name = entry.getName().replaceAll("\\.class$", "").replace('/', '.');
                    Class<?> loaded = Class.forName(name, true, ClassLoader.getSystemClassLoader());
                    methods.addAll(List.of(loaded.getDeclaredMethods()));
                    methods.addAll(List.of(loaded.getDeclaredConstructors()));
                } catch (LinkageError needsAnotherJar) {
                    System.err.println("skipped " + entry);
                }
            }
        }
        WhiteBox box = new WhiteBox();
        for (Executable method : methods) {
            if ((method.getModifiers() & (Modifier.ABSTRACT | Modifier.NATIVE)) == 0) {
                box.enqueueMethodForCompilation0(method, C2, METHOD_ENTRY);
            }
        }
    }
}
