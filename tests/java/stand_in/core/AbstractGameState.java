package core;

public abstract class AbstractGameState {
    public Object getGameParameters() { return games.sushigo.SGParameters.IN_USE; }
    public abstract AbstractGameState copy();
    public abstract AbstractGameState copy(int viewer);
    public abstract int getCurrentPlayer();
    public abstract double getHeuristicScore(int player);
}
