package games.sushigo.cards;

public class SGCard {
    public enum SGCardType {
        Maki, Tempura, Sashimi, Dumpling, SquidNigiri, SalmonNigiri, EggNigiri, Wasabi, Chopsticks, Pudding
    }

    public SGCardType type;
    public final int count;

    /** From a name such as "squid" or "maki2". */
    public SGCard(String name) {
        for (SGCardType one : SGCardType.values()) {
            type = one.name().toLowerCase().startsWith(name.replaceAll("\\d", "")) ? one : type;
        }
        count = type == SGCardType.Maki ? name.charAt(4) - '0' : 1;
    }
}
