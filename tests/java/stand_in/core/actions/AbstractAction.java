package core.actions;

public abstract class AbstractAction {
    public abstract AbstractAction copy();
}
