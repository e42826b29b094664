package jdk.internal.loader;

import java.io.InputStream;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import jitlab.vm.Resources;

/** The runtime reads the class path and the library, so the loaders need no files. */
class URLClassPathAmended {
    static URL toFileURL(String path) { return null; }
}

class BuiltinClassLoaderAmended {
    URL findResourceOnClassPath(String name) {
        if ((Object) this == ClassLoaders.platformClassLoader()) return null;
        return Resources.locate(name, (Object) this != ClassLoaders.appClassLoader());
    }

    Enumeration<URL> findResourcesOnClassPath(String name) {
        URL found = findResourceOnClassPath(name);
        return found == null ? Collections.emptyEnumeration() : Collections.enumeration(List.of(found));
    }
}

class BootLoaderAmended {
    static void loadLibrary(String name) {}
    static InputStream findResourceAsStream(String module, String name) { return Resources.open(name, true); }
    static URL findResource(String module, String name) { return Resources.locate(name, true); }

    static Package getDefinedPackage(String name) {
        return jdk.internal.access.SharedSecrets.getJavaLangAccess()
                .definePackage(ClassLoaders.bootLoader(), name, Object.class.getModule());
    }
}
