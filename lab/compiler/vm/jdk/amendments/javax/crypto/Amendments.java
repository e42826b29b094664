package javax.crypto;

/** The JDK's usual policy, which allows everything, in place of its files. */
class JceSecurityAmended {
    static CryptoPermissions defaultPolicy;

    static void setupJurisdictionPolicies() {
        defaultPolicy = new CryptoPermissions();
        defaultPolicy.add(CryptoAllPermission.INSTANCE);
    }
}
