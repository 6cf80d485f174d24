package timing;

import core.AbstractGameState;
import core.AbstractPlayer;
import core.Game;
import core.actions.AbstractAction;
import games.GameType;
import java.util.ArrayList;
import java.util.List;
import players.PlayerFactory;
import players.simple.RandomPlayer;
import utilities.ElapsedCpuTimer;

/**
 * For tag_costs.py: seats the player files beside random players. Prints the evaluations of the
 * first in a mean decision, and the milliseconds of each.
 */
public class Timing extends AbstractPlayer {
    private static final int WARMING_MS = 3000, TIMED_MS = 5000;
    public static long evaluations;
    private long decisions, nanoseconds;
    private final AbstractPlayer timed;

    Timing(AbstractPlayer timed) {
        super(null, "timed");
        this.timed = timed;
    }

    @Override
    public AbstractAction _getAction(AbstractGameState state, List<AbstractAction> actions) {
        timed.setPlayerID(getPlayerID());
        timed.setForwardModel(getForwardModel());
        ElapsedCpuTimer timer = new ElapsedCpuTimer();
        AbstractAction action = timed.getAction(state, actions);
        nanoseconds += timer.elapsedNanos();
        decisions++;
        return action;
    }

    @Override
    public AbstractPlayer copy() {
        return this;
    }

    public static void main(String[] arguments) {
        Timing measured = new Timing(PlayerFactory.createPlayer(arguments[0]));
        Timing yardstick = new Timing(PlayerFactory.createPlayer(arguments[1]));
        List<AbstractPlayer> seats = new ArrayList<>(List.of(measured, yardstick));
        while (seats.size() < Integer.parseInt(arguments[2])) {
            seats.add(new RandomPlayer());
        }
        Game game = GameType.SushiGo.createGameInstance(seats.size(), 1);
        int seed = 0;
        for (int milliseconds : List.of(WARMING_MS, TIMED_MS)) {
            evaluations = measured.decisions = measured.nanoseconds = 0;
            yardstick.decisions = yardstick.nanoseconds = 0;
            while (measured.nanoseconds + yardstick.nanoseconds < milliseconds * 1e6) {
                game.reset(seats, seed++);
                game.run();
            }
        }
        System.out.println(1.0 * evaluations / measured.decisions + " "
                + measured.nanoseconds / 1e6 / measured.decisions + " "
                + yardstick.nanoseconds / 1e6 / yardstick.decisions);
    }
}
