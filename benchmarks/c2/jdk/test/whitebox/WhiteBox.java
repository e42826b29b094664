package jdk.test.whitebox;

import java.lang.reflect.Executable;

/** Under -XX:+WhiteBoxAPI, HotSpot binds these natives in a boot class of this name. */
public class WhiteBox {
    static {
        registerNatives();
    }

    private static native void registerNatives();

    public native boolean enqueueMethodForCompilation0(Executable method, int level, int bci);
}
