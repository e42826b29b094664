package jitlab.irtest;

/** What a {@link Run} method is told. The test runner makes it. */
public final class RunInfo {
    private boolean warmUp;

    private RunInfo() {}

    /** False in the last call, which comes after the test was compiled. */
    public boolean isWarmUp() { return warmUp; }
}
