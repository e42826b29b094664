package java.lang;

import java.io.PrintStream;
import java.util.Arrays;

/** The runtime makes some of these without a constructor, so zero is a good value for every field. */
public class Throwable implements java.io.Serializable {
    private String message;
    private Throwable cause;
    private Throwable[] suppressed;
    private boolean hasCause;
    private boolean dropsSuppressed;

    public Throwable() {}
    public Throwable(String message) { this.message = message; }
    public Throwable(Throwable cause) { this(cause == null ? null : cause.toString(), cause); }
    public Throwable(String message, Throwable cause) { this(message, cause, true, true); }

    protected Throwable(String message, Throwable cause, boolean suppression, boolean stackTrace) {
        this.message = message;
        this.cause = cause;
        hasCause = true;
        dropsSuppressed = !suppression;
    }

    public String getMessage() { return message; }
    public String getLocalizedMessage() { return getMessage(); }
    public Throwable getCause() { return cause; }
    public Throwable fillInStackTrace() { return this; }
    public final Throwable[] getSuppressed() { return suppressed == null ? new Throwable[0] : suppressed.clone(); }

    public Throwable initCause(Throwable cause) {
        if (hasCause) {
            throw new IllegalStateException("Can't overwrite cause with " + (cause == null ? "a null" : cause), this);
        }
        if (cause == this) throw new IllegalArgumentException("Self-causation not permitted", this);
        this.cause = cause;
        hasCause = true;
        return this;
    }

    public final void addSuppressed(Throwable other) {
        if (other == this) throw new IllegalArgumentException("Self-suppression not permitted", other);
        if (other == null) throw new NullPointerException("Cannot suppress a null exception.");
        if (dropsSuppressed) return;
        suppressed = suppressed == null ? new Throwable[1] : Arrays.copyOf(suppressed, suppressed.length + 1);
        suppressed[suppressed.length - 1] = other;
    }

    public String toString() {
        String text = getLocalizedMessage();
        return text == null ? getClass().getName() : getClass().getName() + ": " + text;
    }

    public void printStackTrace() { printStackTrace(System.err); }
    public void printStackTrace(PrintStream out) { print(out, "", "", "", new Throwable[0]); }

    /** The runtime calls this when `main` throws, with a line for each frame that was left. */
    private void printUncaught(String frames) {
        print(System.err, "", "Exception in thread \"main\" ", frames, new Throwable[0]);
    }

    private void print(PrintStream out, String indent, String caption, String frames, Throwable[] enclosing) {
        for (Throwable printed : enclosing) {
            if (printed == this) return;
        }
        Throwable[] path = Arrays.copyOf(enclosing, enclosing.length + 1);
        path[enclosing.length] = this;
        out.println(indent + caption + this + frames);
        for (Throwable other : getSuppressed()) other.print(out, indent + '\t', "Suppressed: ", "", path);
        if (getCause() != null) getCause().print(out, indent, "Caused by: ", "", path);
    }
}
