package java.lang;

public final class Void {
    public static final Class<Void> TYPE = new Class<>("void");

    private Void() {}
}
