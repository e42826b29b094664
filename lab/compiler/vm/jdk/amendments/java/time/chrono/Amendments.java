package java.time.chrono;

/** It would list a folder, for calendars that an admin has added. */
class HijrahChronologyAmended {
    static void registerCustomChrono() {}
}
