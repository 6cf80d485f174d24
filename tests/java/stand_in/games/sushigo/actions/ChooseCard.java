package games.sushigo.actions;

import core.actions.AbstractAction;

public class ChooseCard extends AbstractAction {
    public final int playerId, cardIdx;
    public final boolean useChopsticks;

    public ChooseCard(int playerId, int cardIdx, boolean useChopsticks) {
        this.playerId = playerId;
        this.cardIdx = cardIdx;
        this.useChopsticks = useChopsticks;
    }

    @Override
    public ChooseCard copy() { return this; }

    @Override
    public boolean equals(Object other) {
        return other instanceof ChooseCard pick && pick.playerId == playerId
                && pick.cardIdx == cardIdx && pick.useChopsticks == useChopsticks;
    }

    @Override
    public int hashCode() { return 32 * playerId + 2 * cardIdx + (useChopsticks ? 1 : 0); }
}
