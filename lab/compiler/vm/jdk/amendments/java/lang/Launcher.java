package java.lang;

import java.lang.module.ModuleDescriptor;
import jdk.internal.misc.VM;

/** Takes the place of the library's second and third phases of starting, which would build the module graph. */
final class Launcher {
    static ModuleDescriptor describeLibrary() { return ModuleDescriptor.newModule("java.base").build(); }

    static ClassLoader finishStarting() {
        VM.initLevel(2);
        VM.initLevel(3);
        ClassLoader loader = ClassLoader.initSystemClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        VM.initLevel(4);
        return loader;
    }
}
