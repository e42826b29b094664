package java.security;

import java.util.Properties;

/** Fixed settings, in place of the file that each machine has its own of. */
class SecurityAmended {
    static Properties props;

    static void initialize() {
        props = new Properties();
        props.put("security.provider.1", "SUN");
        props.put("security.provider.2", "SunRsaSign");
        props.put("security.provider.3", "SunJCE");
        props.put("security.provider.4", "SunEC");
        props.put("securerandom.strongAlgorithms", "DRBG:SUN");
    }
}
