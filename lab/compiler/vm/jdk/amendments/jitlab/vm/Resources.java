package jitlab.vm;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;

/** What the library and the class path hold besides classes. */
public final class Resources {
    public static native String[] providers(String service);

    private static native byte[] read(String name, boolean isOfLibrary);

    public static InputStream open(String name, boolean isOfLibrary) {
        byte[] data = read(name, isOfLibrary);
        return data == null ? null : new ByteArrayInputStream(data);
    }

    public static URL locate(String name, boolean isOfLibrary) {
        byte[] data = read(name, isOfLibrary);
        try {
            return data == null ? null : new URL("resource", "", -1, "/" + name, new Handler(data));
        } catch (MalformedURLException impossible) {
            throw new InternalError(impossible);
        }
    }

    private static final class Handler extends URLStreamHandler {
        private final byte[] data;

        Handler(byte[] data) { this.data = data; }

        protected URLConnection openConnection(URL url) {
            return new URLConnection(url) {
                public void connect() {}
                public InputStream getInputStream() { return new ByteArrayInputStream(data); }
            };
        }
    }
}
