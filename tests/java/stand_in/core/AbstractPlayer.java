package core;

import core.actions.AbstractAction;
import java.util.List;
import java.util.Random;
import players.PlayerParameters;

public abstract class AbstractPlayer {
    public PlayerParameters parameters;
    protected Random rnd;
    private final AbstractForwardModel model = new AbstractForwardModel();
    private int seat;

    public AbstractPlayer(PlayerParameters parameters, String name) { this.parameters = parameters; }
    public abstract AbstractAction _getAction(AbstractGameState state, List<AbstractAction> actions);
    public abstract AbstractPlayer copy();
    public void initializePlayer(AbstractGameState state) {}
    public void registerUpdatedObservation(AbstractGameState state) {}
    public void useRandom(Random random) { rnd = random; } // for the harness; not in TAG
    public void setName(String name) {}
    public void setPlayerID(int seat) { this.seat = seat; }
    public Random getRnd() { return rnd; }
    public PlayerParameters getParameters() { return parameters; }
    public int getPlayerID() { return seat; }
    public AbstractForwardModel getForwardModel() { return model; }
}
