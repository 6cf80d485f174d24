package core.components;

public record Counter(int value) {
    public int getValue() { return Math.max(value, 0); }
}
