package players;

public interface IAnyTimePlayer {
    int getBudget();
    void setBudget(int amount);
}
