package everyday;

import java.time.*;
import java.time.format.*;
import java.time.temporal.*;

/** Dates, durations and zones. */
public class Dates {
    public static void main(String[] args) {
        LocalDate day = LocalDate.of(2024, 1, 1);
        int unlucky = 0;
        for (int i = 0; i < 1500; i++, day = day.plusDays(1)) {
            if (day.getDayOfMonth() == 13 && day.getDayOfWeek() == DayOfWeek.FRIDAY) unlucky++;
        }
        System.out.println(unlucky + " " + day + " " + day.with(TemporalAdjusters.lastInMonth(DayOfWeek.MONDAY)));
        System.out.println(Period.between(LocalDate.parse("1999-12-31"), day) + " " + Duration.ofSeconds(98765));
        ZonedDateTime call = LocalDateTime.of(2024, 3, 31, 0, 30).atZone(ZoneId.of("Europe/Paris")).plusHours(2);
        System.out.println(call + " " + call.toInstant());
        System.out.println(call.format(DateTimeFormatter.ofPattern("EEEE d MMM yyyy HH:mm", java.util.Locale.US)));
    }
}
