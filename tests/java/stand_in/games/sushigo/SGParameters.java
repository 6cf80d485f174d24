package games.sushigo;

import games.sushigo.cards.SGCard;
import java.util.HashMap;
import java.util.Map;

/** The harness sets the deck, and may set the dumplings. */
public class SGParameters {
    public static final SGParameters IN_USE = new SGParameters();

    public static class Kind {
        public SGCard.SGCardType a;
        public int b;
    }

    public final Map<Kind, Integer> nCardsPerType = new HashMap<>();
    public int[] valueDumpling = {1, 2, 3, 4, 5};

    public void addCard(SGCard card) {
        Kind kind = new Kind();
        kind.a = card.type;
        kind.b = card.count;
        nCardsPerType.put(kind, 1);
    }
}
