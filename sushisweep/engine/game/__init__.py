"""The rules of Sushi Go!, one game to a lane."""
