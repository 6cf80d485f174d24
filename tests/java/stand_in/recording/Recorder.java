package recording;

import games.sushigo.SGGameState;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** The player's random numbers. It also records what a search does to the states it is given. */
@SuppressWarnings("serial")
public class Recorder extends Random {
    /** The one in use, or null while nothing is recorded. */
    public static Recorder current;

    private static final Set<String> FILE_FUNCTIONS = Set.of(
            "evaluate", "card_value", "second_card_bar", "rollout_weight", "select", "widen", "final_",
            "allow", "stop_rollout", "backup");

    public final List<SGGameState> copies = new ArrayList<>();
    public final List<String> deals = new ArrayList<>();
    private final List<List<Integer>> integers = new ArrayList<>();
    private final List<Double> fractions = new ArrayList<>();
    private final List<String> results = new ArrayList<>();
    private final Random source;
    // A file's own draws are all alike, so a search may call its functions in any order.
    private final double fileFraction, fileGauss;

    public Recorder(long seed) {
        source = new Random(seed);
        source.nextDouble(); // the first is almost the same for neighbouring seeds
        fileFraction = source.nextDouble();
        fileGauss = source.nextGaussian();
    }

    /** The tests wrap a file's functions in this. */
    public static <T> T result(T result) {
        if (current != null && result instanceof Number) {
            current.results.add(result.toString());
        }
        return result;
    }

    @Override
    public int nextInt(int bound) {
        int drawn = source.nextInt(bound);
        if (bound > 1) {
            integers.add(List.of(bound, drawn));
        }
        return drawn;
    }

    @Override
    public double nextDouble() {
        boolean isInFile = StackWalker.getInstance().walk(
                frames -> frames.limit(12).anyMatch(frame -> FILE_FUNCTIONS.contains(frame.getMethodName())));
        if (isInFile) {
            return fileFraction;
        }
        fractions.add(source.nextDouble());
        return fractions.get(fractions.size() - 1);
    }

    @Override
    public double nextGaussian() {
        return fileGauss;
    }

    /** A playout is a copy of the state that was not copied again. */
    public String asJson(List<Integer> pick) {
        List<String> playouts = copies.stream().filter(state -> !state.wasCopied)
                .map(state -> "{\"deal\": " + state.deal + ", \"picks\": " + state.history + "}").toList();
        return "{\"pick\": " + pick + ", \"playouts\": " + playouts + ", \"deals\": " + deals
                + ", \"integers\": " + integers + ", \"fractions\": " + fractions + ", \"results\": " + results
                + ", \"file_fraction\": " + fileFraction + ", \"file_gauss\": " + fileGauss + "}";
    }
}
