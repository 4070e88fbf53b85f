"""A move as the columns of a table."""

from typing import Any

from dosrollos_sim.game.position import Move


def move_columns(move: Move | None, prefix: str = "") -> dict[str, Any]:
    """The card's columns are empty for an explosion, and all are for no move."""
    card = move and move.card
    columns = {
        "action": move and ("steal" if card else "explode"),
        "victim": move and move.victim,
        "card": card and str(card),
        "number": card and card.number,
        "points": card and card.points,
    }
    return {prefix + name: value for name, value in columns.items()}
