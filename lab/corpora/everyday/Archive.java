package everyday;

import java.io.*;
import java.util.*;
import java.util.zip.*;

/** Serializes objects, compresses them, and reads them back. */
public class Archive {
    static class Note implements Serializable {
        private static final long serialVersionUID = 1;
        final List<String> lines = new ArrayList<>();
        transient int views = 9;
    }

    public static void main(String[] args) throws Exception {
        Note note = new Note();
        for (int i = 0; i < 300; i++) note.lines.add("line " + i % 30);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(new GZIPOutputStream(bytes))) {
            out.writeObject(note);
        }
        try (ObjectInputStream in = new ObjectInputStream(new GZIPInputStream(new ByteArrayInputStream(bytes.toByteArray())))) {
            Note back = (Note) in.readObject();
            System.out.println(back.lines.equals(note.lines) + " " + back.views + " " + (bytes.size() < 1000));
        }
    }
}
