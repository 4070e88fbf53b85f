"""What a bot remembers of a game, and whom it knows for a partner."""

import numpy as np
import pytest
from helpers import counts, write_bot

import dosrollos_sim as dr

GRUDGE = "table.stolen[victim][table.me] + 2 * table.exploded[victim][table.me]"
PARTNER = "return card.points - 100 * table.allies[victim]", "return table.score[victim] - 1000 * table.allies[victim]"


@pytest.mark.parametrize(
    "bot", [(f"return card.points + {GRUDGE}", f"return {GRUDGE}"), PARTNER], ids=["memory", "ally"]
)
def test_compiled_python_and_whole_games_agree(bot, caplog):
    expected = counts(dr.simulate([write_bot("mine.py", *bot), "greedy"], 300, seed=1))
    assert caplog.messages == []
    assert counts(dr.simulate(["mine.py", "greedy"], 300, seed=1, backend="python")) == expected
    as_tuples = write_bot("slow.py", *(f"{code}, 'text does not compile'" for code in bot))
    assert counts(dr.simulate([as_tuples, "greedy"], 300, seed=1)) == expected
    assert counts(dr.simulate(["random+greedy", "greedy"], 300, seed=1)) != expected


def test_the_memory_is_a_recount_of_the_picks_and_a_position_keeps_it():
    result = dr.simulate("random", 12, seed=1, deck="action-heavy")
    checked = 0
    for game, picks in result.decisions().query("picked").groupby("game"):
        stolen, exploded = np.zeros((2, 4, 4), int)
        for pick in picks.iloc[:-1].itertuples():
            stolen[pick.seat - 1, pick.victim - 1] += pick.points
            exploded[pick.seat - 1, pick.victim - 1] += pick.victim_score * (pick.action == "explode")
        last = picks.iloc[-1]
        assert last["stolen_by_victim"] == stolen[last["victim"] - 1, last["seat"] - 1]
        result.position(game, last["choice"]).save(f"{game}.toml")
        position = dr.read_position(f"{game}.toml")
        assert np.array_equal(position.stolen or 0 * stolen, stolen)
        assert np.array_equal(position.exploded or 0 * exploded, exploded)
        checked += exploded.any()
    assert checked


def test_a_bot_reads_a_positions_memory():
    held, stolen = [["8 bolt"], [7], [6]], [[0, 0, 0], [0, 0, 0], [30, 0, 0]]
    position = dr.Position(held=held, row=[4, 5, 9], steals=1, stolen=stolen)
    moves = dr.ask(write_bot("mine.py", f"return {GRUDGE}"), position)
    assert list(moves["rating"]) == [30, 0]
    assert moves["victim"][0] == 3


def test_a_position_keeps_the_allies_of_a_bot_that_reads_them():
    result = dr.simulate([write_bot("mine.py", *PARTNER), "greedy"], 12, seed=1)
    spared = result.decisions().query("bot == 'mine' and ally == 1").iloc[0]
    result.position(spared["game"], spared["choice"]).save("position.toml")
    assert spared["rating"] in list(dr.ask("mine.py", "position.toml")["rating"])


def test_rotated_seating_keeps_neighbours():
    def seatings(seating):
        rows = dr.simulate("greedy,random,greedy,random", 24, seating=seating, seed=1).per_game()
        return {"".join(bot[0] for bot in row) for row in rows.filter(like="bot_").to_numpy()}

    assert seatings("rotated") == {"grgr", "rgrg"}
    assert len(seatings("balanced")) == 6


def test_partners_spare_each_other():
    options = dr.simulate([write_bot("mine.py", *PARTNER), "greedy"], 60, seating="rotated", seed=1).decisions()
    assert (options["ally"] == ((options["victim"] - options["seat"]) % 4 == 2)).all()
    mine = options[options["bot"] == "mine"]
    has_other = mine.groupby(["game", "choice"])["ally"].transform("min") == 0
    assert not mine[has_other & mine["picked"]]["ally"].any()
