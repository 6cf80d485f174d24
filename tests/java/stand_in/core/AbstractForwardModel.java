package core;

import core.actions.AbstractAction;
import games.sushigo.SGGameState;
import games.sushigo.actions.ChooseCard;
import java.util.List;

public class AbstractForwardModel {
    public static long calls;

    public List<AbstractAction> computeAvailableActions(AbstractGameState state) {
        return ((SGGameState) state).legalPicks();
    }

    public void next(AbstractGameState state, AbstractAction action) {
        calls++;
        ((SGGameState) state).pick((ChooseCard) action);
    }
}
