package everyday;

import java.nio.charset.*;
import java.security.*;
import java.util.*;

/** Digests and UUIDs. */
public class Fingerprints {
    public static void main(String[] args) throws NoSuchAlgorithmException {
        MessageDigest sha = MessageDigest.getInstance("SHA-256");
        byte[] chain = "seed".getBytes(StandardCharsets.US_ASCII);
        for (int i = 0; i < 60; i++) chain = sha.digest(chain);
        System.out.println(HexFormat.of().formatHex(chain));
        System.out.println(UUID.nameUUIDFromBytes(chain) + " " + UUID.randomUUID().version());
    }
}
