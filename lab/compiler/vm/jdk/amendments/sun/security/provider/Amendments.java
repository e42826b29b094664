package sun.security.provider;

import java.util.Random;

/** Every run gets the same entropy. */
class SeedGeneratorAmended {
    static Random entropy = new Random(0);

    static void generateSeed(byte[] seed) { entropy.nextBytes(seed); }
    static byte[] getSystemEntropy() { return new byte[20]; }
}

/** It would read /dev/random. */
class NativePRNGAmended {
    static NativePRNG$RandomIOAmended initIO(NativePRNG$VariantAmended variant) { return null; }
}

class NativePRNG$RandomIOAmended {}

class NativePRNG$VariantAmended {}
