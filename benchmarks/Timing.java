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
 * For tag_costs.py: seats each player beside a yardstick and random players. Prints its counted
 * calls in a mean decision, and the milliseconds of that decision and of the yardstick's.
 */
public class Timing extends AbstractPlayer {
    private static final int FIRST_WARMING_MS = 8000, WARMING_MS = 2000;
    private static final int RUNS = Integer.getInteger("runs"), TIMED_MS = 3000 / RUNS;
    public static long calls;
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

    /** The arguments are the yardstick's file, and then each player's file and number of seats. */
    public static void main(String[] arguments) {
        Timing yardstick = new Timing(PlayerFactory.createPlayer(arguments[0]));
        for (int next = 1; next < arguments.length; next += 2) {
            Timing measured = new Timing(PlayerFactory.createPlayer(arguments[next]));
            int players = Integer.parseInt(arguments[next + 1]);
            play(measured, yardstick, players, next == 1 ? FIRST_WARMING_MS : WARMING_MS);
            for (int run = 0; run < RUNS; run++) {
                play(measured, yardstick, players, TIMED_MS);
                System.out.println("timed " + 1.0 * calls / measured.decisions + " "
                        + measured.nanoseconds / 1e6 / measured.decisions + " "
                        + yardstick.nanoseconds / 1e6 / yardstick.decisions);
            }
        }
    }

    private static void play(Timing measured, Timing yardstick, int players, int milliseconds) {
        List<AbstractPlayer> seats = new ArrayList<>(List.of(measured, yardstick));
        while (seats.size() < players) {
            seats.add(new RandomPlayer());
        }
        Game game = GameType.SushiGo.createGameInstance(players, 1);
        calls = measured.decisions = measured.nanoseconds = 0;
        yardstick.decisions = yardstick.nanoseconds = 0;
        for (int seed = 0; measured.nanoseconds + yardstick.nanoseconds < milliseconds * 1e6; seed++) {
            game.reset(seats, seed);
            game.run();
        }
    }
}
