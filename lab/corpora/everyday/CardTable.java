package everyday;

import java.util.*;

public class CardTable {
    enum Suit { CLUBS, DIAMONDS, HEARTS, SPADES }
    record Card(int rank, Suit suit) implements Comparable<Card> {
        public int compareTo(Card other) { return rank != other.rank ? Integer.compare(rank, other.rank) : suit.compareTo(other.suit); }
        @Override public String toString() { return "" + "23456789TJQKA".charAt(rank) + suit.name().charAt(0); }
    }

    public static void main(String[] args) {
        Random random = new Random(2024);
        List<Card> cards = new ArrayList<>();
        for (Suit suit : Suit.values()) for (int rank = 0; rank < 13; rank++) cards.add(new Card(rank, suit));
        Collections.shuffle(cards, random);
        Deque<Card> deck = new ArrayDeque<>(cards);
        PriorityQueue<Card> best = new PriorityQueue<>(Collections.reverseOrder());
        for (int player = 1; player <= 4; player++) {
            List<Card> hand = new LinkedList<>();
            while (hand.size() < 5) hand.add(deck.pop());
            Collections.sort(hand);
            best.add(Collections.max(hand));
            System.out.println("player " + player + " " + hand);
        }
        System.out.println("high card " + best.poll() + ", then " + best.peek());
        int[] rolls = random.ints(60, 1, 7).toArray();
        Arrays.sort(rolls);
        System.out.println("median " + rolls[30] + " low " + Arrays.toString(Arrays.copyOf(rolls, 12)));
        System.out.println(random.nextDouble() + " " + random.nextLong() + " " + random.nextBoolean());
        System.out.println(Math.round(100 + 15 * random.nextGaussian()));
        String[] names = {"delta", "Alpha", "charlie", "Bravo"};
        Arrays.sort(names, String.CASE_INSENSITIVE_ORDER);
        System.out.println(String.join(" < ", names));
        BitSet dealt = new BitSet();
        cards.subList(0, 10).forEach(c -> dealt.set(c.rank()));
        System.out.println(dealt + " " + dealt.cardinality());
    }
}
