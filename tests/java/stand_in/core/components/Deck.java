package core.components;

import java.util.ArrayList;
import java.util.List;

public class Deck<T> extends Component {
    private final List<T> cards;

    public Deck(List<T> cards) { this.cards = new ArrayList<>(cards); }
    public List<T> getComponents() { return cards; }
    public int getSize() { return cards.size(); }
    public T get(int place) { return cards.get(place); }
}
