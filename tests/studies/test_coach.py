"""What the table tells a player, against truths found another way."""

from pathlib import Path

import pytest
from exact import Chain
from helpers import deck_of

import dosrollos_sim as dr
from dosrollos_sim.bots.positions import position_of
from dosrollos_sim.bots.roster import gather
from dosrollos_sim.engine.positions import game_of
from dosrollos_sim.engine.runner import Compute, Engine
from dosrollos_sim.engine.trace import Tracer
from dosrollos_sim.game.position import Move
from dosrollos_sim.game.rules import Rules
from dosrollos_sim.play.puzzles import CLEAR, find_puzzle, judge
from dosrollos_sim.studies.positions import coach as coaching
from dosrollos_sim.studies.positions.coach import SHARP, Coach
from dosrollos_sim.studies.positions.table_talk import NO_ONE_REASON, say_hint, why
from dosrollos_sim.studies.strategy.crib import RULES_OF_THUMB, following, measure_crib
from dosrollos_sim.words import one_game_in


def said(position):
    coach = Coach(position.deck, position.rules, position.players)
    game = game_of(position, coach.setup)
    return say_hint(coach, game, coach.hint(game, SHARP // 5), ["Me", "Ana", "Luis"])


@pytest.mark.parametrize("rollouts", [60, 3000])
def test_its_intervals_cover_the_exact_values(rollouts, monkeypatch):
    deck = deck_of("7:1 bolt", "6:2", "5:3", "8:2 bolt", "9:1", "4:2")
    held = [["7:1 bolt"], ["5:3"], ["6:2"]]
    position = dr.Position(held=held, row=[8, 9, 4], steals=1, deck=deck, rules={"target": 5, "max_rolls": 3000})
    cards, bots = sorted(deck.cards), ["greedy"] * 3
    chain = Chain(cards, 5, bots, state := Chain.state_of(cards, position))
    truth = {Move(v + 1, cards[c]): chain.win_chance(after, 0) for (v, c), (_, after) in chain.options(state).items()}
    monkeypatch.setattr(coaching, "CHANCES", rollouts)
    covered = []
    for seed in range(100):
        coach = Coach(deck, position.rules, 3, seed, gather(bots))  # whom the solver knows
        game = game_of(position, coach.setup)
        best, other = ranked = coach.hint(game, rollouts).ranked
        gap = truth[best] - truth[other]
        pairs = [(coach.chances(game)[1], chain.win_chance(state, 1)), (ranked[other].chance, truth[other])]
        pairs += [(ranked[other].behind, gap), (coach.compare(game, other, best, rollouts).cost, gap)]
        covered.append([estimate.low <= value <= estimate.high for estimate, value in pairs])
    assert min(map(sum, zip(*covered, strict=True))) >= 90


def test_a_move_that_a_hint_called_as_good_as_the_best_is_no_mistake():
    coach, as_good, mistakes = Coach(dr.read_deck(), Rules(), 4), 0, 0
    for choice in Tracer(coach.match, compiled=False).play(3).choices[:4]:
        game = choice.before
        hints = [coach.hint(game, rollouts).ranked for rollouts in (coaching.QUICK, 2 * coaching.QUICK)]
        for move, option in list(coach.moves(game).items())[-4:]:
            is_mistake, was_as_good = (
                coach.verdict(game, option).best != move,
                not all(hint[move].is_worse for hint in hints),
            )
            assert not (is_mistake and was_as_good)
            as_good, mistakes = as_good + was_as_good, mistakes + is_mistake
    assert min(as_good, mistakes) > 2


def test_what_it_says():
    row, mine = [4, 6, 9], ["8 bolt"]
    assert (
        said(dr.Position(held=[mine, [3], [7]], row=row, steals=1, rules={"target": 20})).margin == "It wins the game."
    )
    alike = said(dr.Position(held=[mine, [3, 11], []], row=row, steals=1))
    assert "as good as each other" in alike.margin
    assert "the same points" in alike.why
    close = said(dr.Position(held=[mine, [2], [3, 3, 3, 11, 11, 11]], row=row, steals=1))
    assert close.headline.endswith("from Luis.")
    assert "it cuts the chance that Luis wins" in close.why
    assert [one_game_in(gap) for gap in (0.7, 0.24, 0.031, 0.0012)] == [
        *("70 games in 100", "24 games in 100", "1 game in 32", "1 game in 830")
    ]


def test_puzzles_are_of_both_kinds_and_advice_bears_them_out():
    coach = Coach(dr.read_deck(), Rules(), 4)
    puzzles = [find_puzzle(coach, number) for number in range(5)]
    assert {puzzle.is_trap for puzzle in puzzles} == {True, False}
    for game, _, is_trap, verdict, reason in puzzles:
        assert [move in coach.obvious(game) for move in (verdict.picked, verdict.best)] == [is_trap, not is_trap]
        assert reason != NO_ONE_REASON
        position = position_of(game, coach.setup, coach.match.deck, Rules())
        ways = dr.advise(position, rollouts=40_000, seed=1).choices
        best, wrong = (ways["win_chance"][ways["choice"].str.startswith(str(m))].max() for m in verdict[1::-1])
        assert best - wrong > CLEAR / 2


def test_a_puzzles_verdict_is_about_the_move_that_was_made():
    coach, verdicts = Coach(dr.read_deck(), Rules(), 4), set()

    def chance_after(game, move):
        position = position_of(coach.after(game, move), coach.setup, coach.match.deck, Rules())
        return dr.odds(position, bots="expert", rollouts=60_000, seed=1).chances["win_chance"].iloc[game.me]

    for number in (20, 21):
        puzzle = find_puzzle(coach, number)
        chances = {move: chance_after(puzzle.game, move) for move in coach.moves(puzzle.game)}
        for move in [move for move in chances if move != puzzle.verdict.best]:
            is_right, verdict, said = judge(coach, puzzle, move)
            gap = chances[puzzle.verdict.best] - chances[move]
            assert verdict.cost.value == pytest.approx(gap, abs=0.005)
            assert is_right == (gap < CLEAR) or abs(gap - CLEAR) < 0.003
            assert said.headline.startswith("You got it" if is_right else "You missed it")
            verdicts.add(is_right)
    assert verdicts == {True, False}


def test_a_reason_names_the_largest_cause():
    def reason(held):
        coach = Coach(dr.read_deck(), Rules(), 3)
        game = game_of(dr.Position(held=held, row=[4, 6, 9], steals=1), coach.setup)
        moves = {(move.victim, move.card.points): move for move in coach.moves(game)}
        return why(coach, game, moves[2, 20], moves[3, 15], ["Me", "Ana", "Luis"])

    assert "more points" not in reason([["8 bolt"], [2, 3, 3, 11, 11, 4], [3]])
    assert reason([["8 bolt", 2, 4, 4, 10], [2], [3, 7]]) == "It simply brings 5 more points."


def test_the_crib_sheet_uses_the_decks_own_symbols_and_rules():
    Path("mine.toml").write_text('cards = ["30 x 7:9", "9 x 6:9 claw"]\n[symbols]\nclaw = { steals = 1 }')
    deck, win = dr.read_deck("mine.toml"), RULES_OF_THUMB["win"]
    assert win.worded(deck, Rules()).when == "When a steal [claw] can take you to 100"
    assert win.worded(dr.read_deck(), Rules()).when == "When a steal [bolt] can take you to 100"
    assert win.worded(deck, Rules()).do == "take that card and win"
    assert "if you still lead when the round ends" in win.worded(deck, Rules(equal_turns=True)).do
    with Engine(Compute(progress=False)) as engine:
        assert not {"explode", "duck"} & set(measure_crib(engine.run, deck, Rules(), 3, 300)["name"])


def test_all_cards_that_tie_for_the_biggest_are_obvious():
    coach = Coach(dr.read_deck(), Rules(), 3)
    game = game_of(dr.Position(held=[["8 bolt"], [3, 7], [11]], row=[4, 6, 9], steals=1), coach.setup)
    assert [(move.victim, move.card.number) for move in coach.obvious(game)] == [(2, 3), (3, 11)]


@pytest.mark.parametrize(
    ("rule", "held", "row", "victim"),
    [
        ("win", [[2, 2, 3, 3, 10, "8 bolt", 7], [7], [11]], [4, 6, 9], None),
        ("biggest", [["8 bolt"], [7, 6, 5], [11]], [4, 6, 9], 3),
        ("ties", [["8 bolt"], [3], [11, 7]], [4, 6, 9], 3),
        ("close", [["8 bolt"], [3], [4, 4, 10, 10, 5, 5, 9]], [7, 6, 9], 3),
        ("bait", [["8 bolt"], [2], [11]], ["7 bolt", 6, 9], 3),
        ("duck", [["8 bolt", 7], [3], [4, 10, 7, 6]], [12, 6, 9], None),
    ],
)
def test_the_crib_sheets_bot_follows_a_rule_only_if_it_is_on_the_sheet(rule, held, row, victim):
    position, others = dr.Position(held=held, row=row, steals=1), {"biggest"} - {rule}
    without, with_it = (dr.ask(following(rules), position, backend="python") for rules in (others, {*others, rule}))
    assert not without.set_index("move")["rating"].sort_index().equals(with_it.set_index("move")["rating"].sort_index())
    assert victim is None or set(with_it["victim"][with_it["chance"] > 0]) == {victim}


def test_the_crib_sheets_intervals_cover_long_runs():
    deck, rules, rates = dr.read_deck("action-heavy"), Rules(target=40), {}

    def rate(followed):
        if followed not in rates:
            result = dr.simulate(
                [following(followed), "greedy", "greedy"], 1e6, players=3, deck=deck, rules=rules, seed=99
            )
            rates[followed] = result.win_rates["win_rate"].iloc[0]
        return rates[followed]

    with Engine(Compute(progress=False)) as engine:
        for games in (30, 10_000):
            covered = 0
            for seed in range(10):
                kept, holds = (), True
                for row in measure_crib(engine.run, deck, rules, 3, games, seed).itertuples():
                    holds &= row.gain_low <= rate((*kept, row.name)) - rate(kept) <= row.gain_high
                    kept += (row.name,) * row.pays
                covered += holds
            assert covered >= 9
        sheet = measure_crib(engine.run, deck, rules, 3, 60_000)
        assert list(sheet["name"][sheet["pays"]][:2]) == ["win", "biggest"]
        duel = measure_crib(engine.run, deck, rules, 2, 20_000).set_index("name")["pays"]
    assert duel["biggest"]
    assert not duel[["explode", "ties"]].any()
