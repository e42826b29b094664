package everyday;

import java.util.*;

/** A state machine of enums, with switches on them and on strings. */
public class Turnstile {
    enum State {
        LOCKED, OPEN, BROKEN;

        State after(String event) {
            return switch (event) {
                case "coin" -> this == BROKEN ? this : OPEN;
                case "push" -> this == OPEN ? LOCKED : this;
                case "kick" -> BROKEN;
                default -> LOCKED;
            };
        }
    }

    public static void main(String[] args) {
        List<String> events = List.of("coin", "push", "push", "coin", "kick", "coin", "mend");
        Map<State, Integer> visits = new EnumMap<>(State.class);
        State state = State.valueOf("LOCKED");
        for (int i = 0; i < 3000; i++) visits.merge(state = state.after(events.get(i * 3 % 11 % 7)), 1, Integer::sum);
        System.out.println(visits + " " + EnumSet.complementOf(EnumSet.of(state)));
        try {
            State.valueOf("AJAR");
        } catch (IllegalArgumentException e) {
            System.out.println(e.getMessage());
        }
    }
}
