package everyday;

import java.util.*;

/** Random numbers, and floating point as text and back. */
public class Samples {
    public static void main(String[] args) {
        Random random = new Random(2024);
        double sum = 0, squares = 0;
        for (int i = 0; i < 400; i++) {
            double sample = Double.parseDouble(Double.toString(Math.round(random.nextGaussian() * 1e4) / 1e3));
            sum += sample;
            squares += Math.pow(sample, 2);
        }
        System.out.printf(Locale.ROOT, "%.4f %.4f %.6f%n", sum / 400, Math.sqrt(squares / 400), Math.log(squares) * Math.sin(sum));
        System.out.println(Math.floorMod(-7, 3) + " " + Math.hypot(3, 4) + " " + (float) sum + " " + Double.toHexString(sum));
    }
}
