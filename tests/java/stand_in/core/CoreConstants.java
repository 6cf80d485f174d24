package core;

public class CoreConstants {
    public enum GameResult { WIN_GAME, DRAW_GAME, LOSE_GAME, GAME_ONGOING }
}
