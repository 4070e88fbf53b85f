import os
import re
import secrets
import shlex
from pathlib import Path

import numba
import numpy as np
import pytest
from helpers import SHIPPED, counts, deck_of, dosrollos, start, write_bot

from dosrollos_sim import Bot, BotError, InputError, Position, ask, compare, load_bot, read_position, simulate
from dosrollos_sim.bots.finding import available_bots
from dosrollos_sim.game.cards import SYMBOLS
from dosrollos_sim.game.family import plausible_deck
from dosrollos_sim.game.rules import DEFAULTS
from dosrollos_sim.jit import cache

AWKWARD = deck_of("2:0 ojos bolt", "12:1000 explosiva hand", "12:0 explosiva bolt stack", "7:1 bolt", "7:1 bolt", "6:0")
POSITION = {
    "held": [["8 bolt", "12 bolt"], [3, "4 hand", 7], [11, 11, 5]],
    "row": [2, "9 stack", 6],
    "under": ["5 stack", "3 stack"],
    "steals": 2,
    "explosions": 1,
    "round": 3,
    "last_robbed_by": [3, 0, 0],
    "last_exploded_by": [0, 1, 0],
}


@pytest.mark.parametrize("name", SHIPPED)
def test_the_contract_of_every_shipped_bot(name):
    assert available_bots()[name][1].endswith(".")
    strict = {"target": 1001, "max_rolls": 300, "hand_blocks_explosion": True, "refill_before_actions": False}
    house = {"target": 40, "row_size": 4, "equal_turns": True, "head_start": "0,3"}
    for deck, rules, players in [(None, {}, 4), (AWKWARD, strict, 2), (plausible_deck(1, 1)[0], house, 8)]:
        arguments = {"bots": [name, "random"], "players": players, "deck": deck, "rules": rules, "seed": 1}
        assert counts(simulate(games=70, **arguments)) == counts(simulate(games=70, backend="python", **arguments))
        assert counts(simulate(games=2000, threads=1, **arguments)) == counts(
            simulate(games=2000, threads=2, **arguments)
        )
    assert ask(name, Position(**POSITION))["chance"].sum() == pytest.approx(1)


def read_the_table(table):
    pile = under = held = 0
    for card in table.pile:
        pile += card.points
    for depth, card in enumerate(table.under):
        under += card.number * 10**depth
    for cards in table.held:
        held = 10 * held + len(cards)
    return (
        *(table.me, table.players, table.score[1], table.score.max(), table.protected[1]),
        *(table.biggest[0], table.biggest[-1], held, table.held[2][0].points, table.held[2][-1].points),
        *(len(table.row), table.row[0].ojos + 0, table.row[1].stack + 0, len(table.pile), pile, under),
        *(len(table.deck), table.deck[59].number, table.totals.keepable_points, table.totals.bolt),
        *(table.rules.target, table.rolls, table.rolls_left, table.steals_left, table.explosions_left),
        *(table.last_robbed_by[0], table.last_robbed_by[1], table.last_exploded_by[1]),
        *(table.row[2].number - table.deck[59].number, table.players - len(table.deck)),
    )


@pytest.mark.parametrize("backend", ["cpu", "python"])
def test_what_the_table_shows(backend):
    def steal(table, victim, card):
        return table.prepared[table.params.n]

    bot = Bot("reader", steal=steal, explode=lambda t, v: 0, params={"n": 0}, prepare=read_the_table)
    expected = [  # line for line with read_the_table
        *(0, 3, 32, 40, 12),
        *(20, 15, 233, 10, 15),
        *(3, 1, 1, 47, 690 - 100 - 38 - 25, 35),
        *(60, 12, 595, 10),
        *(100, 13, 1, 1, 1),
        *(2, -1, 0),
        *(-6, -57),
    ]
    position = Position(**POSITION)
    assert [ask(bot.with_params(n=n), position, backend=backend)["rating"][0] for n in range(len(expected))] == expected


@pytest.mark.parametrize("backend", ["cpu", "python"])
def test_the_table_skips_empty_places_and_protected_cards(backend):
    def steal(table, victim, card):
        return 10_000 * table.biggest[1] + 1000 * len(table.row) + 10 * table.row[0].number + table.row[-1].number

    deck = deck_of("7:1 bolt", "4:9 hand", "3:2", "5:1", "6:1")
    position = Position(held=[["7:1 bolt"], ["4:9 hand", "3:2"]], row=[5, 6], steals=1, deck=deck, rules={"target": 12})
    assert list(ask(Bot("reader", steal=steal, explode=lambda t, v: 0), position, backend=backend)["rating"]) == [
        22_056
    ]


def test_ratings_compare_as_float64():
    bot = Bot("fine", steal=lambda table, victim, card: 1e9 + 1e-6 * victim, explode=lambda table, victim: -np.inf)
    moves = ask(bot, Position(**POSITION))
    assert moves.groupby("victim")["chance"].sum().to_dict() == {2: 0, 3: 1}
    assert list(ask(bot, Position(**POSITION | {"steals": 0}))["chance"]) == [0.5, 0.5]


def test_local_strategies_come_first_and_take_parameters():
    write_bot(
        "strategies/greedy.py",
        "return table.params.a * card.points + table.params.b",
        top="PARAMS = {'a': -1, 'b': 0.5}",
    )
    assert ask("greedy", Position(**POSITION), backend="python")["rating"][0] == -4.5
    assert ask("greedy:a=2:b=1e1", Position(**POSITION), backend="python")["rating"][0] == 40
    assert list(simulate("greedy,greedy:a=-1,greedy:a=3", 6, backend="python").win_rates.index) == [
        "greedy",
        "greedy:a=3",
    ]
    with pytest.raises(InputError, match="no parameter 'c'"):
        load_bot("greedy:c=1")


def test_editing_a_cell_never_runs_stale_code():
    cell = {"np": np, "numba": numba}
    exec("K = 1\nW = np.ones(8)\ndef helper(x): return K * x\ndef steal(t, v, c): return helper(W[v])", cell)
    bot, position = Bot("same", steal=cell["steal"], explode=lambda table, victim: 0), Position(**POSITION)
    for edit, rating in [("pass", 1), ("K = 2", 2), ("W[:] = 5", 10), ("@numba.njit\ndef helper(x): return x - K", 3)]:
        exec(edit, cell)
        assert ask(bot, position)["rating"][0] == rating


def test_editing_a_helper_file_never_runs_stale_code():
    bot = write_bot("bots/mine.py", "return aid.worth(card)", top="import aid")
    for factor in (1, 2):
        Path("bots/aid.py").write_text(f"K = {factor}\ndef worth(card):\n    return K * card.points\n")
        assert ask(bot, Position(**POSITION))["rating"][0] == 15 * factor


def test_two_bots_with_one_name_stay_distinct():
    def leaning(sign):
        return Bot("twin", steal=lambda table, victim, card: sign * card.points, explode=lambda table, victim: 0)

    rates = simulate([leaning(1), leaning(-1)], 20_000, seed=1).win_rates
    assert rates.loc["twin", "ci_low"] > rates.loc["twin #2", "ci_high"]


def test_a_bot_that_makes_arrays_loads_from_the_cache():
    unique = secrets.randbelow(10**9)  # the tests' cache outlives a run of them
    bot = write_bot(
        "soft.py",
        f"return np.exp(table.score / 20).sum() + len([c.points for c in table.row]) + {unique}",
        top="import numpy as np",
    )
    first, second = (
        dosrollos("simulate", "--bots", f"{bot},greedy", "--games", 600, "--seed", 1, "--no-plots") for _ in range(2)
    )
    assert "Compiling the bot soft" in first.stderr
    assert "Compiling" not in second.stderr
    assert (second.returncode, second.stdout) == (0, first.stdout)


def test_simultaneous_first_runs_and_a_damaged_or_unusable_cache(monkeypatch):
    monkeypatch.setenv("DOSROLLOS_CACHE", "cache")
    Position(**POSITION).save("position.toml")
    runs = [start("ask", "greedy", "position.toml") for _ in range(3)]
    answers = {run.communicate()[0] for run in runs}
    (stored,) = Path("cache").glob("*.code")
    stored.write_bytes(stored.read_bytes()[:-100])
    answers.add(dosrollos("ask", "greedy", "position.toml").stdout)
    answers.add(dosrollos("ask", "greedy", "position.toml", env={"DOSROLLOS_CACHE": "position.toml/cache"}).stdout)
    assert len(answers) == 1
    assert "steal an 11 worth 15 from seat 3" in answers.pop()


def test_the_cache_drops_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setenv("DOSROLLOS_CACHE", "cache")
    monkeypatch.setattr(cache, "MAX_BYTES", 2500)
    for age, key in enumerate("ab"):
        cache.store(key, bytes(1000))
        os.utime(f"cache/{key}.code", (age, age))
    cache.fetch("a")
    cache.store("c", bytes(1000))
    assert [key for key in "abc" if cache.fetch(key)] == ["a", "c"]


def test_uncompiled_a_bot_may_print_and_use_any_library(capsys):
    bot = write_bot(
        "chatty.py", "print(table.me)\nreturn float(Fraction(card.points))", top="from fractions import Fraction"
    )
    assert counts(simulate([bot, "random"], 30, seed=1, backend="python")) == counts(
        simulate("greedy,random", 30, seed=1)
    )
    assert capsys.readouterr().out.count("\n") > 30


@pytest.mark.parametrize(
    ("steal", "line", "words"),
    [
        ("return table.score[table.players]", 3, "out of bounds"),
        ("return table.row[victim + 1].points", 3, "out of range"),
        ("return 1 / (table.score[victim] % 7)", 3, "ZeroDivisionError"),
        ("if table.rolls > 250:\n    raise ValueError('too long')\nreturn 0", 4, "ValueError: too long"),
        ("return float('nan') if table.rolls > 99 else 1", 2, "returned NaN"),
        ("if victim:\n    return 1", 2, "returned nothing"),
        ("pass", 2, "returned nothing"),
        ("return (-card.points) ** 0.5", 2, "it must return a number"),
        ("return 'high'", 2, "must return a number"),
        ("table.score[victim] = 0\nreturn 0", 3, "writes to the table"),
        ("card.points = 0\nreturn 0", 3, "writes to the table"),
        ("return table.scores[victim]", 3, "did you mean 'score'"),
        ("return table.params.x", 3, "has no 'x'"),
        ("return undefined", 3, "NameError"),
        ("return (", 3, "SyntaxError"),
        ("return steal(table, victim, card)", 3, "RecursionError"),
    ],
)
def test_a_faulty_bot_stops_the_run_with_a_short_message(steal, line, words):
    bot = write_bot("bad.py", steal, top="import fractions, random, numpy; W = numpy.zeros(8)")
    with pytest.raises(BotError) as error:
        simulate([bot, "greedy"], 100_000, seed=1, out="run")
    message = str(error.value)
    assert "bot bad" in message
    assert f"bad.py, line {line}" in message
    assert words in message
    assert len(message.splitlines()) <= 3
    assert "numba" not in message
    assert not Path("run").exists()


def test_the_command_in_a_bots_error_replays_the_failure():
    bot = write_bot("bad.py", "return table.score[victim + (table.rolls > 250)]")
    run = dosrollos(
        "simulate", "--bots", f"{bot},greedy", "--rule", "target=110", "--deck", "action-heavy", "--seed", 1
    )
    again = dosrollos(*shlex.split(re.search("Replay it: dosrollos (.*)", run.stderr)[1]))
    assert run.returncode == again.returncode == 1
    assert again.stderr.splitlines()[:2] == [line for line in run.stderr.splitlines() if "Compiling" not in line][:2]
    assert re.search(r"has .*steal.* to make", again.stdout)


def test_where_two_bots_disagree():
    study = compare("greedy", "leader-hunter", games=100, seed=1, out="run")
    assert study.disagreement.loc["explosions", "differ"] == 0
    assert 0.1 < study.disagreement.loc["steals", "clash"] < study.disagreement.loc["steals", "differ"] < 0.8
    for position in [*study.positions, read_position("run/example-1.toml")]:
        greedy, hunter = (set(ask(name, position).query("chance > 0")["move"]) for name in ("greedy", "leader-hunter"))
        assert not greedy & hunter
    for shown in (str(study), study._repr_html_(), Path("run/report.html").read_text("utf-8")):
        assert str(study.positions[0]) in shown
        assert "leader-hunter would steal" in shown


def test_prepare_may_return_an_array():
    bot = Bot(
        "ranker", steal=lambda t, v, c: t.prepared[0][v], explode=lambda t, v: 0, prepare=lambda t: (t.score * 1.0, 2)
    )
    assert counts(simulate([bot, "random"], 300, seed=1)) == counts(
        simulate([bot, "random"], 300, seed=1, backend="python")
    )


def test_reading_the_defaults_instead_of_the_parameters_is_refused():
    bot = write_bot("mine.py", "return PARAMS['a']", top="PARAMS = {'a': 1}")
    with pytest.raises(BotError, match=r"table\.params"):
        simulate(f"{bot}:a=2", 6, backend="python")


@pytest.mark.parametrize("backend", ["cpu", "python"])
def test_a_bot_sees_every_rule_and_every_symbol(backend):
    """A new rule or symbol is tested here by being declared."""
    other = {
        name: not value if isinstance(value, bool) else value + 1
        for name, value in DEFAULTS.items()
        if name != "head_start"
    }
    other["head_start"] = (1, 2)
    fields = [f"table.rules.{name}" for name in other if name != "head_start"] + [
        f"table.rules.head_start[{seat}]" for seat in (0, 2)
    ]
    fields += [f"table.totals.{symbol}" for symbol in SYMBOLS] + [
        f"sum(c.{symbol} for c in table.deck)" for symbol in SYMBOLS
    ]
    bot = load_bot(
        write_bot(
            "reader.py",
            f"return ({', '.join(f'1 * {field}' for field in fields)})[table.params.n]",
            top="PARAMS = {'n': 0}",
        )
    )
    for rules in (DEFAULTS, other):
        position = Position(**POSITION, rules=rules)
        symbols = [sum(getattr(card, symbol) for card in position.deck.cards) for symbol in SYMBOLS]
        expected = [value for name, value in rules.items() if name != "head_start"] + [
            rules["head_start"][0],
            rules["head_start"][-1],
        ]
        assert [
            ask(bot.with_params(n=n), position, backend=backend)["rating"][0] for n in range(len(fields))
        ] == expected + 2 * symbols
