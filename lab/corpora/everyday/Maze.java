package everyday;

import java.util.*;

/** Breadth-first search with an ArrayDeque and a HashSet of records. */
public class Maze {
    record Cell(int x, int y) {}

    public static void main(String[] args) {
        Set<Cell> seen = new HashSet<>(Set.of(new Cell(1, 1)));
        Deque<Cell> frontier = new ArrayDeque<>(seen);
        int rounds = 0;
        for (; !frontier.isEmpty(); rounds++) {
            for (int left = frontier.size(); left > 0; left--) {
                Cell at = frontier.removeFirst();
                for (Cell next : List.of(new Cell(at.x + 1, at.y), new Cell(at.x, at.y + 1), new Cell(at.x - 1, at.y))) {
                    boolean isOpen = next.x >= 0 && next.x < 40 && next.y < 40 && Integer.bitCount(next.x * 31 + next.y * 17) != 3;
                    if (isOpen && seen.add(next)) frontier.addLast(next);
                }
            }
        }
        System.out.println(rounds + " " + seen.size() + " " + seen.iterator().next());
    }
}
