package players;

import core.AbstractPlayer;
import evaluation.optimisation.TunableParameters;

@SuppressWarnings("unchecked")
public abstract class PlayerParameters extends TunableParameters<AbstractPlayer> {
    public PlayerConstants budgetType;
    public int budget, breakMS;

    @Override
    public void _reset() {
        budgetType = (PlayerConstants) getParameterValue("budgetType");
        budget = (int) getParameterValue("budget");
    }

    @Override
    protected boolean _equals(Object other) { return false; }
}
