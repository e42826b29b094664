package jdk.internal.ref;

import java.lang.ref.Cleaner;
import java.util.concurrent.ThreadFactory;

/** Nothing is ever collected, so a cleaner needs no thread. */
class CleanerImplAmended {
    void start(Cleaner cleaner, ThreadFactory threads) {}
}
