package games.sushigo.cards;

public class SGCard {
    public enum SGCardType {
        Maki, Tempura, Sashimi, Dumpling, SquidNigiri, SalmonNigiri, EggNigiri, Wasabi, Chopsticks, Pudding
    }

    public SGCardType type;
    public final int count;
    private final String name;

    /** From a name such as "squid" or "maki2". */
    public SGCard(String name) {
        this.name = name;
        for (SGCardType each : SGCardType.values()) {
            type = each.name().toLowerCase().startsWith(name.replaceAll("\\d", "")) ? each : type;
        }
        count = type == SGCardType.Maki ? name.charAt(4) - '0' : 1;
    }

    /** As JSON. */
    @Override
    public String toString() { return '"' + name + '"'; }
}
