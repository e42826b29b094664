package everyday;

import java.net.URLEncoder;
import java.nio.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

public class Tokens {
    public static void main(String[] args) {
        String text = "Gr\u00fc\u00dfe \u20ac5 \ud83d\ude00";
        System.out.println(text.length() + " chars, " + text.codePointCount(0, text.length()) + " code points");
        for (var charset : List.of(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.UTF_16BE)) {
            byte[] bytes = text.getBytes(charset);
            System.out.println(charset + " " + HexFormat.of().formatHex(bytes) + " " + new String(bytes, charset).equals(text));
        }
        String basic = Base64.getEncoder().encodeToString("guest:open sesame".getBytes(StandardCharsets.UTF_8));
        System.out.println(basic);
        System.out.println(new String(Base64.getDecoder().decode(basic), StandardCharsets.US_ASCII));
        ByteBuffer buffer = ByteBuffer.allocate(14).putLong(0x1122334455667788L).putInt(-2).putShort((short) 513);
        System.out.println(Base64.getUrlEncoder().withoutPadding().encodeToString(buffer.array()));
        buffer.flip().order(ByteOrder.LITTLE_ENDIAN);
        System.out.println(Long.toHexString(buffer.getLong()) + " " + buffer.remaining());
        System.out.println(URLEncoder.encode(text, StandardCharsets.UTF_8));
        System.out.println(UUID.fromString("123e4567-e89b-12d3-a456-426614174000").version());
        try {
            Base64.getDecoder().decode("not base64!");
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
    }
}
