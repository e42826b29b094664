package programs;

/** Every shift, on ints and longs of both signs, by constant and variable distances. */
public class Hashes {
    static final int[] CRC_TABLE = new int[256];

    static int crcEntry(int bits) {
        for (int round = 0; round < 8; round++) bits = bits >>> 1 ^ -(bits & 1) & 0xedb88320;
        return bits;
    }

    static int crc(int crc, byte next) {
        return CRC_TABLE[(crc ^ next) & 0xff] ^ crc >>> 8;
    }

    static long next(long state) {
        state ^= state << 13;
        state ^= state >>> 7;
        return state ^ state << 17;
    }

    static long zigzag(long value) {
        return value << 1 ^ value >> 63;
    }

    static int scramble(int value, int distance) {
        int fields = (value << 24 >> 24) + (value << 16 >>> 16) + (value >> 3 << 3) + (value >> 20 >> 20);
        return fields ^ (value << distance) + (value >> distance) - (value >>> distance);
    }

    static long scale(long value, int small) {
        long powers = value * 8 + value / 16 + value % 32 + small * 4 + small / 8 + small % 4;
        return powers ^ value / 1000003 + small % 10 + (value >> small) + (value >>> small) + (value << small);
    }

    public static void main(String[] args) {
        for (int i = 0; i < 256; i++) CRC_TABLE[i] = crcEntry(i);
        long state = 0x2545f4914f6cdd1dL, wide = 0;
        int crc = -1, narrow = 0;
        for (int i = 1; i <= 3000; i++) {
            state = next(state);
            crc = crc(crc, (byte) (state >> 24));
            narrow = narrow * 31 + scramble((int) state, i);
            wide = Long.rotateLeft(wide, 9) + zigzag(state) + scale(state, crc) + (char) crc + (short) narrow;
            if (i % 1000 == 0) System.out.println(Integer.toHexString(~crc) + " " + narrow + " " + wide);
        }
    }
}
