package jdk.internal.util;

import java.util.HashMap;
import java.util.Map;

/** The same on every machine. */
class SystemPropsAmended {
    static Map<String, String> initProperties() {
        String[] pairs = {
            "file.encoding", "UTF-8", "native.encoding", "UTF-8", "sun.jnu.encoding", "UTF-8",
            "stdin.encoding", "UTF-8", "stdout.encoding", "UTF-8", "stderr.encoding", "UTF-8",
            "user.language", "en", "user.country", "US", "user.timezone", "UTC",
            "user.name", "user", "user.home", "/", "user.dir", "/",
            "os.name", "Linux", "os.arch", "amd64", "os.version", "0", "sun.arch.data.model", "64",
            "file.separator", "/", "path.separator", ":", "line.separator", "\n",
            "java.home", "/jdk", "java.io.tmpdir", "/tmp", "java.class.path", "",
            "java.library.path", "", "sun.boot.library.path", "",
            "java.vm.name", "jitlab", "java.vm.vendor", "jitlab", "java.vm.version", "1", "java.vm.info", "",
            "java.vm.specification.name", "Java Virtual Machine Specification",
            // The caller of a parallel stream then does all of its work.
            "java.util.concurrent.ForkJoinPool.common.parallelism", "0",
        };
        Map<String, String> properties = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) properties.put(pairs[i], pairs[i + 1]);
        return properties;
    }
}
