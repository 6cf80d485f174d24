package timing;

import core.AbstractGameState;
import core.AbstractPlayer;
import core.Game;
import core.actions.AbstractAction;
import games.GameType;
import java.util.ArrayList;
import java.util.List;
import players.PlayerFactory;
import players.basicMCTS.BasicMCTSPlayer;
import players.simple.RandomPlayer;
import utilities.ElapsedCpuTimer;

/**
 * For tag_costs.py: each player and a yardstick take turns to play a game against random players.
 * Prints for both the counted calls and the milliseconds of a mean decision.
 */
public class Timing extends AbstractPlayer {
    private static final int FIRST_WARMING_MS = 8000, WARMING_MS = 2500;
    private static final int RUNS = Integer.getInteger("runs"), TIMED_MS = 3000 / RUNS;
    private static final int YARDSTICK_PLAYERS = 3;
    public static long calls;
    private static int seed;
    private long ownCalls, decisions, nanoseconds;
    private final AbstractPlayer timed;

    Timing(AbstractPlayer timed) {
        super(null, "timed");
        this.timed = timed;
    }

    @Override
    public AbstractAction _getAction(AbstractGameState state, List<AbstractAction> actions) {
        timed.setPlayerID(getPlayerID());
        timed.setForwardModel(getForwardModel());
        calls = 0;
        ElapsedCpuTimer timer = new ElapsedCpuTimer();
        AbstractAction action = timed.getAction(state, actions);
        nanoseconds += timer.elapsedNanos();
        ownCalls += calls;
        decisions++;
        return action;
    }

    @Override
    public AbstractPlayer copy() {
        return this;
    }

    /** The arguments are the yardstick's file, and then each player's file and number of seats. */
    public static void main(String[] arguments) {
        BasicMCTSPlayer basic = (BasicMCTSPlayer) PlayerFactory.createPlayer(arguments[0]);
        basic.setStateHeuristic((state, player) -> {
            calls++;
            return state.getHeuristicScore(player);
        });
        Timing yardstick = new Timing(basic);
        for (int next = 1; next < arguments.length; next += 2) {
            Timing measured = new Timing(PlayerFactory.createPlayer(arguments[next]));
            int players = Integer.parseInt(arguments[next + 1]);
            play(measured, yardstick, players, next == 1 ? FIRST_WARMING_MS : WARMING_MS);
            for (int run = 0; run < RUNS; run++) {
                play(measured, yardstick, players, TIMED_MS);
                System.out.println("timed " + measured.means() + " " + yardstick.means());
            }
        }
    }

    private static void play(Timing measured, Timing yardstick, int players, int milliseconds) {
        measured.ownCalls = measured.decisions = measured.nanoseconds = 0;
        yardstick.ownCalls = yardstick.decisions = yardstick.nanoseconds = 0;
        while (measured.nanoseconds + yardstick.nanoseconds < milliseconds * 1e6) {
            seed++;
            measured.playGame(players);
            yardstick.playGame(YARDSTICK_PLAYERS);
        }
    }

    private String means() {
        return 1.0 * ownCalls / decisions + " " + nanoseconds / 1e6 / decisions;
    }

    private void playGame(int players) {
        List<AbstractPlayer> seats = new ArrayList<>(List.of(this));
        while (seats.size() < players) {
            seats.add(new RandomPlayer());
        }
        Game game = GameType.SushiGo.createGameInstance(players, 1);
        game.reset(seats, seed);
        game.run();
    }
}
