package jdk.internal.misc;

class UnsafeConstantsAmended {
    static int ADDRESS_SIZE0 = 8, PAGE_SIZE = 4096;
    static boolean UNALIGNED_ACCESS = true;
}
