import core.AbstractPlayer;
import core.CoreConstants.GameResult;
import core.actions.AbstractAction;
import core.interfaces.IStateHeuristic;
import evaluation.optimisation.TunableParameters;
import games.sushigo.SGGameState;
import games.sushigo.SGParameters;
import games.sushigo.actions.ChooseCard;
import games.sushigo.cards.SGCard;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Scanner;
import recording.Recorder;

/** Reads a request from each line, with tabs between its words. Prints JSON, or "error" and why. */
public class Harness {
    private final Scanner words;

    private Harness(String request) {
        words = new Scanner(request).useDelimiter("\t");
    }

    public static void main(String[] arguments) {
        Scanner lines = new Scanner(System.in, "UTF-8").useDelimiter("\r?\n");
        while (lines.hasNext()) {
            try {
                System.out.println(new Harness(lines.next()).answer());
            } catch (Exception | LinkageError error) {
                System.out.println("error " + error.toString().replaceAll("\\R", " "));
            }
            Recorder.current = null;
        }
    }

    private Object answer() throws Exception {
        String request = words.next();
        Arrays.setAll(SGParameters.IN_USE.valueDumpling, place -> words.nextInt());
        Object made = parameters().instantiate();
        return switch (request) {
            case "evaluate" -> ((IStateHeuristic) made).evaluateState(state(), words.nextInt());
            case "decide" -> decide(((AbstractPlayer) made).copy(), 1).get(0);
            case "decide-twice" -> decide(((AbstractPlayer) made).copy(), 2).toString();
            default -> play((AbstractPlayer) made, words.nextInt(), words.nextInt(), cards());
        };
    }

    private TunableParameters<?> parameters() throws Exception {
        var parameters = (TunableParameters<?>) Class.forName(words.next()).getConstructor().newInstance();
        for (int keys = words.nextInt(); keys > 0; keys--) {
            String key = words.next(), kind = words.next();
            parameters.setParameterValue(key, switch (key.equals("budgetType") ? key : kind) {
                case "budgetType" -> players.PlayerConstants.valueOf(words.next());
                case "dict" -> parameters();
                case "int" -> words.nextInt();
                case "float" -> Double.valueOf(words.next());
                case "bool" -> words.nextBoolean();
                default -> words.next();
            });
        }
        return parameters;
    }

    private List<SGCard> cards() {
        return words.tokens().limit(words.nextInt()).map(SGCard::new).toList();
    }

    private SGGameState state() {
        SGGameState state = new SGGameState(words.nextInt());
        state.round = words.nextInt();
        state.pile.addAll(cards());
        for (int seat = 0; seat < state.getNPlayers(); seat++) {
            Arrays.setAll(state.banked[seat], source -> words.nextInt());
            state.hands.get(seat).getComponents().addAll(cards());
            state.tables.get(seat).getComponents().addAll(cards());
        }
        return state;
    }

    /** Plays the given picks, each a seat, a position and a flag, and records the player's next. */
    private List<String> decide(AbstractPlayer player, int times) {
        SGGameState state = new SGGameState(words.nextInt());
        int seat = words.nextInt();
        state.pile.addAll(cards());
        state.deal();
        player.setPlayerID(seat);
        player.initializePlayer(state.copy(seat));
        for (int picks = words.nextInt(); picks > 0; picks--) {
            state.mover = words.nextInt();
            if (state.mover == seat && state.legalPicks().size() == 1) {
                player.registerUpdatedObservation(state.copy(seat));
            }
            state.pick(new ChooseCard(state.mover, words.nextInt(), words.nextBoolean()));
        }
        state.mover = seat;
        state.history.clear();
        int seed = words.nextInt();
        List<String> records = new java.util.ArrayList<>();
        for (int time = 0; time < times; time++) {
            Recorder.current = new Recorder(seed + time);
            player.useRandom(Recorder.current);
            ChooseCard pick = (ChooseCard) player._getAction(state.copy(seat), state.legalPicks());
            records.add(Recorder.current.asJson(SGGameState.describe(pick)));
        }
        return records;
    }

    /** Whole games against random picks. Returns the wins. */
    private static int play(AbstractPlayer original, int players, int games, List<SGCard> deck) {
        Random random = new Random(1);
        SGParameters.IN_USE.nCardsPerType.clear();
        deck.forEach(SGParameters.IN_USE::addCard);
        int wins = 0;
        for (int game = 0; game < games; game++) {
            SGGameState state = new SGGameState(players);
            state.pile.addAll(deck);
            Collections.shuffle(state.pile, random);
            state.deal();
            AbstractPlayer player = original.copy();
            player.setPlayerID(game % players);
            player.initializePlayer(state.copy(state.mover));
            while (state.isNotTerminal()) {
                List<AbstractAction> legal = state.legalPicks();
                AbstractAction pick = legal.get(random.nextInt(legal.size()));
                if (state.mover == player.getPlayerID() && legal.size() == 1) {
                    player.registerUpdatedObservation(state.copy(state.mover));
                } else if (state.mover == player.getPlayerID()) {
                    pick = legal.get(legal.indexOf(player._getAction(state.copy(state.mover), legal)));
                }
                state.pick((ChooseCard) pick);
            }
            wins += state.getPlayerResults()[player.getPlayerID()] == GameResult.WIN_GAME ? 1 : 0;
        }
        return wins;
    }
}
