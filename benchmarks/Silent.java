import core.Game;
import evaluation.listeners.IGameListener;
import evaluation.metrics.Event;

/** For in_tag.py: TAG's tournament needs a listener, and this one records nothing. */
public class Silent implements IGameListener {
    private Game game;

    @Override
    public void onEvent(Event event) {}

    @Override
    public void report() {}

    @Override
    public void setGame(Game game) {
        this.game = game;
    }

    @Override
    public Game getGame() {
        return game;
    }
}
