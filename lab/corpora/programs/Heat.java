package programs;

/** Single-precision arithmetic on a grid, and conversions that saturate, round or meet a NaN. */
public class Heat {
    static float relax(float[][] grid, int row, int column) {
        float around = grid[row - 1][column] + grid[row + 1][column] + grid[row][column - 1] + grid[row][column + 1];
        return grid[row][column] * 0.2f + around / 5;
    }

    static float[][] step(float[][] grid) {
        int size = grid.length;
        float[][] next = new float[size][size];
        next[0] = grid[0];
        for (int row = 1; row < size - 1; row++) {
            for (int column = 1; column < size - 1; column++) next[row][column] = relax(grid, row, column);
        }
        return next;
    }

    static long quantize(float heat) {
        float inverse = 1 / heat, ratio = heat * inverse;
        long levels = (int) (heat * 1e8f) + (long) -inverse + (byte) heat + (int) (heat % 0.75 * 1000);
        return ratio >= 1 ? levels : ratio < 1 ? ~levels : levels + (int) ratio + 1;
    }

    public static void main(String[] args) {
        float[][] grid = new float[12][12];
        for (int column = 0; column < 12; column++) grid[0][column] = 100 - 17.5f * column;
        long digest = 0;
        for (int time = 0; time < 36; time++) {
            grid = step(grid);
            for (float[] row : grid) {
                for (int column = time % 3; column < 12; column += 3) digest = digest * 31 + quantize(row[column]);
            }
        }
        System.out.println(grid[1][1] + " " + grid[5][9] + " " + (double) grid[10][2]);
        System.out.println("digest " + digest);
    }
}
