package everyday;

import java.util.*;

/** Counts words in a HashMap, and sorts its entries. */
public class WordCount {
    public static void main(String[] args) {
        String[] words = "the quick brown fox jumps over the lazy dog and the dog barks".split(" ");
        Map<String, Integer> counts = new HashMap<>();
        for (int i = 0; i < 4000; i++) counts.merge(words[i * i % words.length] + i % 3, 1, Integer::sum);
        List<Map.Entry<String, Integer>> entries = new ArrayList<>(counts.entrySet());
        entries.sort(Map.Entry.<String, Integer>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()));
        System.out.println(entries.subList(0, 5));
        System.out.println(counts);
    }
}
