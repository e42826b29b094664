package everyday;

import java.time.*;
import java.time.format.*;
import java.time.temporal.*;

public class Schedule {
    public static void main(String[] args) {
        LocalDate start = LocalDate.of(2024, Month.JANUARY, 31);
        for (int i = 1; i <= 3; i++) System.out.println("due " + start.plusMonths(i) + " " + start.plusMonths(i).getDayOfWeek());
        LocalDate end = LocalDate.parse("2025-03-15");
        System.out.println(Period.between(start, end) + " = " + ChronoUnit.DAYS.between(start, end) + " days");
        System.out.println(start.with(TemporalAdjusters.next(DayOfWeek.MONDAY)) + " " + YearMonth.of(2100, 2).lengthOfMonth());
        LocalDateTime meeting = start.atTime(22, 45);
        Duration length = Duration.ofMinutes(135);
        System.out.println(meeting.plus(length).format(DateTimeFormatter.ofPattern("dd/MM/yyyy HH:mm")) + " after " + length);
        OffsetDateTime there = meeting.atOffset(ZoneOffset.ofHours(-5));
        System.out.println(there + " is " + there.toInstant());
        System.out.println(Instant.ofEpochSecond(1_700_000_000L).truncatedTo(ChronoUnit.HOURS));
        System.out.println(start.datesUntil(start.plusDays(14)).filter(d -> d.getDayOfWeek().getValue() < 6).count() + " working days");
        try {
            LocalDate.parse("2023-02-30");
        } catch (DateTimeParseException e) {
            System.out.println(e.getMessage());
        }
    }
}
