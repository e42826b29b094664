import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.commons.codec.binary.Base32;
import org.apache.commons.codec.binary.Base64InputStream;
import org.apache.commons.codec.binary.Base64OutputStream;
import org.apache.commons.codec.binary.Hex;
import org.apache.commons.codec.digest.*;
import org.apache.commons.codec.language.*;
import org.apache.commons.codec.net.*;

/** Encodes, decodes and hashes short messages with commons-codec. */
public class Codec {
    static byte[] roundTrip(byte[] message) throws IOException {
        ByteArrayOutputStream coded = new ByteArrayOutputStream();
        try (OutputStream out = new Base64OutputStream(coded)) {
            out.write(message);
        }
        try (InputStream in = new Base64InputStream(new ByteArrayInputStream(coded.toByteArray()))) {
            return in.readNBytes(message.length);
        }
    }

    public static void main(String[] args) throws Exception {
        String[] names = {"Schmidt", "Smith", "Ashcraft", "Tymczak", "Knight"};
        URLCodec urls = new URLCodec();
        long check = 0;
        for (int i = 0; i < 1500; i++) {
            String name = names[i % names.length], text = name + " owes €" + i;
            byte[] message = roundTrip(text.getBytes(StandardCharsets.UTF_8));
            String sounds = new Soundex().encode(name) + " " + new DoubleMetaphone().encode(name);
            check += MurmurHash3.hash32x86(message) + Arrays.hashCode(Hex.decodeHex(Hex.encodeHexString(message)));
            check += sounds.hashCode() + urls.decode(urls.encode(text)).length();
            if (i % 401 == 0) System.out.println(sounds + " " + new Base32().encodeToString(message) + " " + DigestUtils.md5Hex(message));
        }
        System.out.println(check);
    }
}
