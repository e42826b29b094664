package everyday;

import java.net.*;
import java.nio.charset.*;
import java.text.*;
import java.util.*;

/** Charsets, Base64, URLs and text beyond ASCII. */
public class Encodings {
    public static void main(String[] args) {
        String text = "Gr\u00fc\u00dfe, \u4e16\u754c \ud83d\ude00";
        int size = 0;
        for (int i = 0; i < 300; i++) {
            String coded = Base64.getEncoder().encodeToString((text + i).getBytes(StandardCharsets.UTF_8));
            size += new String(Base64.getDecoder().decode(coded), StandardCharsets.UTF_8).length();
        }
        System.out.println(size + " " + text.toUpperCase(Locale.ROOT) + " " + text.codePointCount(0, text.length()));
        for (String name : List.of("UTF-16BE", "ISO-8859-1", "windows-1252")) {
            System.out.println(Arrays.toString(text.getBytes(Charset.forName(name))));
        }
        System.out.println(URLEncoder.encode(text, StandardCharsets.UTF_8) + " " + URI.create("a/b/../c?d=1").normalize());
        System.out.println(Normalizer.normalize("caf\u00e9", Normalizer.Form.NFD).length());
    }
}
