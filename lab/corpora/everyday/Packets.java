package everyday;

import java.io.*;
import java.nio.*;
import java.util.*;
import java.util.zip.*;

/** Binary data in streams and buffers, with a checksum. */
public class Packets {
    public static void main(String[] args) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            for (int i = 0; i < 400; i++) {
                out.writeShort(i);
                out.writeLong(i * 0x9E3779B97F4A7C15L);
                out.writeUTF("n\u00e9" + i);
            }
        }
        long mixed = 0;
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        while (in.available() > 0) mixed += in.readShort() ^ in.readLong() + in.readUTF().length();
        CRC32 crc = new CRC32();
        crc.update(bytes.toByteArray());
        System.out.println(mixed + " " + crc.getValue());
        ByteBuffer buffer = ByteBuffer.allocate(16).order(ByteOrder.LITTLE_ENDIAN).putInt(1).putDouble(2.5).putChar('x');
        System.out.println(HexFormat.of().formatHex(buffer.array()) + " " + buffer.flip().getDouble(4));
    }
}
