package core.interfaces;

public interface IStateHeuristic {
    double evaluateState(core.AbstractGameState state, int player);
}
