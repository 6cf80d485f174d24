package utilities;

public class ElapsedCpuTimer {
    private final long began = System.nanoTime();

    public long elapsedNanos() { return System.nanoTime() - began; }
}
