package games.sushigo;

import static games.sushigo.cards.SGCard.SGCardType.*;

import core.AbstractGameState;
import core.CoreConstants.GameResult;
import core.actions.AbstractAction;
import core.components.Component;
import core.components.Counter;
import core.components.Deck;
import games.sushigo.actions.ChooseCard;
import games.sushigo.cards.SGCard;
import games.sushigo.cards.SGCard.SGCardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import recording.Recorder;

public class SGGameState extends AbstractGameState {
    public final List<Deck<SGCard>> hands = new ArrayList<>(), tables = new ArrayList<>();
    public final List<SGCard> pile = new ArrayList<>();
    public final int[][] banked; // by seat and source, the points of finished rounds
    public int round, mover;
    // For the recorder: the picks that led here, and which guess at the unseen cards this holds.
    public final List<List<Integer>> history = new ArrayList<>();
    public int deal;
    public boolean wasCopied;
    private final List<List<ChooseCard>> picks = new ArrayList<>();
    private final int players;
    private int[] taken = new int[50];
    private static final Random SHUFFLING = new Random(2);
    private static final List<SGCardType> SOURCES = List.of(Tempura, Sashimi, Dumpling, EggNigiri, Maki, Pudding);

    public SGGameState(int players) {
        this.players = players;
        banked = new int[players][SOURCES.size()];
        for (int seat = 0; seat < players; seat++) {
            hands.add(new Deck<>(List.of()));
            tables.add(new Deck<>(List.of()));
            picks.add(new ArrayList<>());
        }
    }

    public int getNPlayers() { return players; }
    public int getCurrentPlayer() { return mover; }
    public int getRoundCounter() { return round; }
    public boolean isNotTerminal() { return round < 3; }
    public List<Deck<SGCard>> getPlayerHands() { return hands; }
    public List<Deck<SGCard>> getPlayedCards() { return tables; }
    public List<Component> getAllTopLevelComponents() { return List.of(new Deck<>(pile)); }
    public List<List<ChooseCard>> getCardChoices() { return picks; }

    public boolean isHandKnown(int viewer, int holder) {
        return Math.floorMod(viewer - holder, players) <= 12 - players - hands.get(0).getSize();
    }

    public double getGameScore(int seat) { return Arrays.stream(points(seat)).sum(); }

    public double getHeuristicScore(int seat) {
        return Recorder.result(isNotTerminal() ? getGameScore(seat) / 50 : 1 - getPlayerResults()[seat].ordinal());
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    public Map<SGCardType, Counter>[] getPointsPerCardType() {
        Map<SGCardType, Counter>[] all = new Map[players];
        for (int seat = 0; seat < players; seat++) {
            int[] points = points(seat);
            all[seat] = new HashMap<>();
            for (int source = 0; source < points.length; source++) {
                all[seat].put(SOURCES.get(source), new Counter(points[source]));
            }
        }
        return all;
    }

    private int[] points(int seat) {
        int[] steps = SGParameters.IN_USE.valueDumpling, points = banked[seat].clone();
        points[0] += count(seat, Tempura) / 2 * 5;
        points[1] += count(seat, Sashimi) / 3 * 10;
        points[2] += IntStream.range(0, count(seat, Dumpling)).map(n -> steps[Math.min(n, 4)]).sum();
        int wasabi = 0;
        for (int place = tables.get(seat).getSize() - 1; place >= 0; place--) {
            SGCardType type = tables.get(seat).get(place).type;
            int face = 1 + List.of(EggNigiri, SalmonNigiri, SquidNigiri).indexOf(type);
            points[3] += face * (wasabi > 0 ? 3 : 1);
            wasabi += type == Wasabi ? 1 : face > 0 && wasabi > 0 ? -1 : 0;
        }
        return points;
    }

    public GameResult[] getPlayerResults() {
        if (isNotTerminal()) {
            return Collections.nCopies(players, GameResult.GAME_ONGOING).toArray(GameResult[]::new);
        }
        int[] standings = IntStream.range(0, players).map(s -> 16 * (int) getGameScore(s) + count(s, Pudding)).toArray();
        int best = Arrays.stream(standings).max().getAsInt();
        GameResult first = sharers(standings, best) > 1 ? GameResult.DRAW_GAME : GameResult.WIN_GAME;
        return Arrays.stream(standings).mapToObj(s -> s < best ? GameResult.LOSE_GAME : first).toArray(GameResult[]::new);
    }

    @Override
    public AbstractGameState copy() {
        SGGameState copy = new SGGameState(players);
        for (int seat = 0; seat < players; seat++) {
            copy.hands.set(seat, new Deck<>(hands.get(seat).getComponents()));
            copy.tables.set(seat, new Deck<>(tables.get(seat).getComponents()));
            copy.picks.get(seat).addAll(picks.get(seat));
            copy.banked[seat] = banked[seat].clone();
        }
        copy.pile.addAll(pile);
        copy.taken = taken.clone();
        copy.round = round;
        copy.mover = mover;
        copy.deal = deal;
        copy.history.addAll(history);
        wasCopied = true;
        if (Recorder.current != null) {
            Recorder.current.copies.add(copy);
        }
        return copy;
    }

    /** Without the others' picks, and with the unseen hands dealt again from the pile. */
    @Override
    public AbstractGameState copy(int viewer) {
        SGGameState view = (SGGameState) copy();
        int[] unseen = IntStream.range(0, players).filter(seat -> !isHandKnown(viewer, seat)).toArray();
        IntStream.range(0, players).filter(seat -> seat != viewer).forEach(seat -> view.picks.get(seat).clear());
        Arrays.stream(unseen).forEach(seat -> view.pile.addAll(hands.get(seat).getComponents()));
        Collections.shuffle(view.pile, SHUFFLING);
        Arrays.stream(unseen).forEach(seat -> view.hands.get(seat).getComponents().replaceAll(card -> view.pile.remove(view.pile.size() - 1)));
        if (Recorder.current != null) {
            view.deal = Recorder.current.deals.size();
            Recorder.current.deals.add("{\"hands\": " + view.hands.stream().map(Deck::getComponents).toList()
                    + ", \"pile\": " + view.pile + "}");
        }
        return view;
    }

    public static List<Integer> describe(ChooseCard pick) {
        return List.of(pick.playerId, pick.cardIdx, pick.useChopsticks ? 1 : 0);
    }

    @SuppressWarnings("unchecked")
    public Map<SGCardType, Counter>[] getPlayedCardTypesAllGame() {
        return IntStream.range(0, players).mapToObj(seat -> Arrays.stream(SGCardType.values())
                .collect(Collectors.toMap(type -> type, type -> new Counter(taken[seat * 10 + type.ordinal()])))).toArray(Map[]::new);
    }

    public List<AbstractAction> legalPicks() {
        List<AbstractAction> legal = new ArrayList<>();
        int size = hands.get(mover).getSize(), first = picks.get(mover).isEmpty() ? -1 : picks.get(mover).get(0).cardIdx;
        for (int place = 0; place < size; place++) {
            if (place != first) {
                legal.add(new ChooseCard(mover, place, false));
            }
            if (first < 0 && size > 1 && count(mover, Chopsticks) > 0) {
                legal.add(new ChooseCard(mover, place, true));
            }
        }
        return legal;
    }

    public void pick(ChooseCard pick) {
        history.add(describe(pick));
        picks.get(mover).add(pick);
        if (pick.useChopsticks) {
            return;
        }
        for (int step = 1; step < players; step++) {
            if (picks.get((mover + step) % players).isEmpty()) {
                mover = (mover + step) % players;
                return;
            }
        }
        for (int seat = 0; seat < players; seat++) {
            List<SGCard> hand = hands.get(seat).getComponents(), table = tables.get(seat).getComponents();
            for (ChooseCard made : picks.get(seat)) {
                table.add(0, hand.remove(made.cardIdx));
                taken[seat * 10 + table.get(0).type.ordinal()] += table.get(0).count;
                if (made.useChopsticks) {
                    hand.add(0, table.stream().filter(card -> card.type == Chopsticks).findFirst().get());
                    table.remove(hand.get(0));
                }
            }
            picks.get(seat).clear();
        }
        hands.add(hands.remove(0));
        if (hands.get(0).getSize() == 0) {
            endRound();
        }
    }

    public void deal() {
        for (int card = 0; card < players * (12 - players); card++) {
            hands.get(card % players).getComponents().add(pile.remove(0));
        }
        mover = 0;
    }

    private void endRound() {
        int[] maki = IntStream.range(0, players).map(seat -> count(seat, Maki)).toArray();
        int[] puddings = IntStream.range(0, players).map(seat -> count(seat, Pudding)).toArray();
        round++;
        for (int seat = 0; seat < players; seat++) {
            int icons = maki[seat], own = puddings[seat];
            int ahead = (int) Arrays.stream(maki).filter(other -> other > icons).count();
            int share = sharers(puddings, own) < players && round == 3 ? 6 / sharers(puddings, own) : 0;
            banked[seat] = points(seat);
            banked[seat][4] += icons > 0 && ahead < 2 ? (6 >> ahead) / sharers(maki, icons) : 0;
            banked[seat][5] += Arrays.stream(puddings).allMatch(other -> other <= own) ? share : 0;
            banked[seat][5] -= players > 2 && Arrays.stream(puddings).allMatch(other -> other >= own) ? share : 0;
            tables.get(seat).getComponents().removeIf(card -> card.type != Pudding);
        }
        if (isNotTerminal()) {
            deal();
        }
    }

    private int count(int seat, SGCardType type) {
        int count = 0;
        for (SGCard card : tables.get(seat).getComponents()) {
            count += card.type == type ? card.count : 0;
        }
        return count;
    }

    private static int sharers(int[] amounts, int amount) {
        return (int) Arrays.stream(amounts).filter(other -> other == amount).count();
    }
}
