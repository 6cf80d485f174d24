package core;

public abstract class AbstractGameState {
    public abstract AbstractGameState copy();
}
