import core.AbstractPlayer;
import core.CoreConstants.GameResult;
import core.Game;
import games.GameType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import players.PlayerFactory;

/**
 * For in_tag.py: seats the player files at one table, in random orders. For each number of games
 * that it reads, it prints their seconds and each player's wins.
 */
public class Table {
    public static void main(String[] files) {
        List<AbstractPlayer> players = Arrays.stream(files).map(PlayerFactory::createPlayer).toList();
        Game game = GameType.SushiGo.createGameInstance(players.size(), 1);
        Random random = new Random(1);
        for (var input = new java.util.Scanner(System.in); input.hasNextInt(); ) {
            int[] wins = new int[players.size()];
            int games = input.nextInt();
            long began = System.nanoTime();
            for (int played = 0; played < games; played++) {
                List<AbstractPlayer> seats = new ArrayList<>(players);
                Collections.shuffle(seats, random);
                game.reset(seats, random.nextInt());
                game.run();
                GameResult[] results = game.getGameState().getPlayerResults();
                for (int seat = 0; seat < results.length; seat++) {
                    wins[players.indexOf(seats.get(seat))] += results[seat] == GameResult.WIN_GAME ? 1 : 0;
                }
            }
            System.out.println("[" + (System.nanoTime() - began) / 1e9 + ", " + Arrays.toString(wins) + "]");
        }
    }
}
