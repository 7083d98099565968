"""The games: marks in a line, a user's own class, and OpenSpiel's."""
