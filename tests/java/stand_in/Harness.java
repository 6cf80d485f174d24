import core.AbstractPlayer;
import core.CoreConstants.GameResult;
import core.actions.AbstractAction;
import core.components.Counter;
import core.interfaces.IStateHeuristic;
import evaluation.optimisation.TunableParameters;
import games.sushigo.SGGameState;
import games.sushigo.SGParameters;
import games.sushigo.actions.ChooseCard;
import games.sushigo.cards.SGCard;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Scanner;

/** Reads requests, a word to a line, and prints a line for each. */
public class Harness {
    private static final Scanner IN = new Scanner(System.in, "UTF-8").useDelimiter("\r?\n");

    public static void main(String[] arguments) throws Exception {
        while (IN.hasNext()) {
            String request = IN.next();
            if (request.equals("dumplings")) {
                Arrays.setAll(SGParameters.IN_USE.valueDumpling, place -> IN.nextInt());
                continue;
            }
            Object made = parameters().instantiate();
            if (request.equals("evaluate")) {
                System.out.println(((IStateHeuristic) made).evaluateState(state(), IN.nextInt()));
            } else {
                play((AbstractPlayer) made, IN.nextInt(), IN.nextInt(), cards());
            }
        }
    }

    private static TunableParameters<?> parameters() throws Exception {
        var parameters = (TunableParameters<?>) Class.forName(IN.next()).getConstructor().newInstance();
        for (int keys = IN.nextInt(); keys > 0; keys--) {
            String key = IN.next(), kind = IN.next();
            parameters.setParameterValue(key, switch (key.equals("budgetType") ? key : kind) {
                case "budgetType" -> players.PlayerConstants.valueOf(IN.next());
                case "dict" -> parameters();
                case "int" -> IN.nextInt();
                case "float" -> Double.valueOf(IN.next());
                case "bool" -> IN.nextBoolean();
                default -> IN.next();
            });
        }
        return parameters;
    }

    private static List<SGCard> cards() {
        return IN.tokens().limit(IN.nextInt()).map(SGCard::new).toList();
    }

    @SuppressWarnings("unchecked")
    private static SGGameState state() {
        SGGameState state = new SGGameState(IN.nextInt());
        state.round = IN.nextInt();
        state.pile.addAll(cards());
        state.points = new Map[state.getNPlayers()];
        for (int seat = 0; seat < state.getNPlayers(); seat++) {
            state.banked[seat] = IN.nextInt();
            state.points[seat] = new HashMap<>();
            for (String card : List.of("tempura", "sashimi", "dumpling", "egg", "maki1", "pudding")) {
                state.points[seat].put(new SGCard(card).type, new Counter(IN.nextInt()));
            }
            state.hands.get(seat).getComponents().addAll(cards());
            state.tables.get(seat).getComponents().addAll(cards());
        }
        return state;
    }

    /** Against random picks. Prints the wins, and the forward-model calls of a mean decision. */
    private static void play(AbstractPlayer original, int players, int games, List<SGCard> deck) {
        Random random = new Random(1);
        deck.forEach(SGParameters.IN_USE::addCard);
        int wins = 0, calls = 0, decisions = 0;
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
                    decisions++;
                }
                state.pick((ChooseCard) pick);
            }
            wins += state.getPlayerResults()[player.getPlayerID()] == GameResult.WIN_GAME ? 1 : 0;
            calls += player.getForwardModel().calls;
        }
        System.out.println(wins + " " + calls / decisions);
    }
}
