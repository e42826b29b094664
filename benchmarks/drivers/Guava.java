import com.google.common.base.*;
import com.google.common.cache.*;
import com.google.common.collect.*;
import com.google.common.hash.*;
import com.google.common.io.*;
import com.google.common.primitives.*;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Indexes lines of text with guava. */
public class Guava {
    public static void main(String[] args) throws Exception {
        Splitter words = Splitter.on(CharMatcher.anyOf(" ,")).omitEmptyStrings();
        LoadingCache<String, Integer> hashes = CacheBuilder.newBuilder().maximumSize(50)
                .build(CacheLoader.from(word -> Hashing.murmur3_32_fixed().hashString(word, StandardCharsets.UTF_8).asInt()));
        Multiset<String> counts = TreeMultiset.create();
        SetMultimap<Integer, String> byLength = LinkedHashMultimap.create();
        long check = 0;
        for (int i = 0; i < 1200; i++) {
            List<String> lines = CharSource.wrap("to be, or not " + i % 70 + "\nthat is " + i % 3).readLines();
            for (String word : ImmutableList.copyOf(words.split(Joiner.on(' ').join(lines)))) {
                counts.add(word);
                if (Ints.tryParse(word) == null) byLength.put(word.length(), word);
                check += hashes.get(word);
            }
            check += ByteSource.wrap(Longs.toByteArray(check)).slice(2, 4).size();
        }
        System.out.println(check + " " + byLength);
        System.out.println(Iterables.limit(Multisets.copyHighestCountFirst(counts).entrySet(), 4));
    }
}
