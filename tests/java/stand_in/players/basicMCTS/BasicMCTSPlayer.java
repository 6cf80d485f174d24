package players.basicMCTS;

import core.AbstractGameState;
import core.AbstractPlayer;
import core.actions.AbstractAction;
import java.util.List;

/** Only so that subclasses compile. */
public abstract class BasicMCTSPlayer extends AbstractPlayer {
    public BasicMCTSPlayer(BasicMCTSParams params) { super(params, "Basic MCTS"); }

    public AbstractAction _getAction(AbstractGameState state, List<AbstractAction> actions) {
        throw new UnsupportedOperationException();
    }
}
