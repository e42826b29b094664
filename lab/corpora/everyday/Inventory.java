package everyday;

import java.util.*;

public class Inventory {
    enum Category { TOOLS, GARDEN, KITCHEN, TOYS }
    record Item(String sku, String name, Category category, int quantity) {}

    public static void main(String[] args) {
        List<Item> items = new ArrayList<>(List.of(
            new Item("T-100", "Hammer", Category.TOOLS, 12), new Item("G-220", "Hose", Category.GARDEN, 3),
            new Item("K-310", "Kettle", Category.KITCHEN, 0), new Item("T-105", "Wrench", Category.TOOLS, 7),
            new Item("K-315", "Ladle", Category.KITCHEN, 25), new Item("G-201", "Rake", Category.GARDEN, 9)));
        Map<Category, List<Item>> byCategory = new EnumMap<>(Category.class);
        for (Item item : items) byCategory.computeIfAbsent(item.category(), c -> new ArrayList<>()).add(item);
        byCategory.forEach((c, list) -> System.out.println(c + " -> " + list.size()));
        System.out.println("unused: " + EnumSet.complementOf(EnumSet.copyOf(byCategory.keySet())));
        items.removeIf(i -> i.quantity() == 0);
        items.sort(Comparator.comparing(Item::category).thenComparing(Item::quantity, Comparator.reverseOrder()));
        items.forEach(System.out::println);
        TreeMap<String, Integer> stock = new TreeMap<>();
        items.forEach(i -> stock.put(i.sku(), i.quantity()));
        stock.merge("G-220", 10, Integer::sum);
        System.out.println(stock.headMap("K") + " " + stock.ceilingKey("K") + " " + stock.descendingMap().firstEntry());
        Map<String, Integer> recent = new LinkedHashMap<>(16, 0.75f, true) {
            @Override protected boolean removeEldestEntry(Map.Entry<String, Integer> e) { return size() > 3; }
        };
        for (String sku : "T-100 G-220 T-100 K-315 G-201".split(" ")) recent.put(sku, stock.get(sku));
        System.out.println("recent: " + recent);
        try {
            Collections.unmodifiableList(items).clear();
        } catch (UnsupportedOperationException e) {
            System.out.println("read only: " + e);
        }
    }
}
