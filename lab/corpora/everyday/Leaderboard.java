package everyday;

import java.util.*;

/** Sorting, searching and shuffling. */
public class Leaderboard {
    record Player(String name, int score) {}

    public static void main(String[] args) {
        Random random = new Random(1);
        int[] scores = random.ints(1500, 0, 10_000).toArray();
        List<Player> players = new ArrayList<>();
        for (int i = 0; i < 500; i++) players.add(new Player("p" + i, scores[i] / 100));
        Collections.shuffle(players, random);
        players.sort(Comparator.comparingInt(Player::score).reversed().thenComparing(Player::name));
        Arrays.sort(scores);
        System.out.println(players.subList(0, 3));
        System.out.println(scores[750] + " " + Arrays.binarySearch(scores, 5000) + " " + Arrays.hashCode(scores));
    }
}
