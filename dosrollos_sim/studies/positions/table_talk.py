"""Says what the coach has found, as a player would."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dosrollos_sim.analysis.intervals import difference, share
from dosrollos_sim.engine.moments import Moment
from dosrollos_sim.game.cards import Card, effects_of, symbols_of
from dosrollos_sim.game.position import Move
from dosrollos_sim.game.steps import GameRecord
from dosrollos_sim.kernel.row import row_of
from dosrollos_sim.kernel.setups import make_setup
from dosrollos_sim.kernel.state import Game
from dosrollos_sim.studies.positions.coach import Coach, Hint, Verdict
from dosrollos_sim.words import capitalised, in_words, one_game_in, plural, with_verb

NO_ONE_REASON = "It comes out ahead by several small things, with no one reason."
_FOR_A_CAUSE = 20_000  # rollouts
_TELLING = 0.01  # the least change in a chance that is worth giving as a reason


class Said(NamedTuple):
    headline: str
    margin: str = ""
    why: str = ""


def the_card(card: Card) -> str:
    symbols = f" with {in_words(symbols_of(card))}" if symbols_of(card) else ""
    return f"the {card.number} worth {card.points}{symbols}"


def the_move(move: Move, names: Sequence[str]) -> str:
    victim = names[move.victim - 1]
    return f"steal {the_card(move.card)} from {victim}" if move.card else f"explode {victim}"


def the_step(moment: Moment, record: GameRecord) -> str:
    """Returns a sentence for a step that changed the table, and another if an action then found no victim."""
    return _the_change(moment, record) + _what_lapsed(moment, record)


def _what_lapsed(moment: Moment, record: GameRecord) -> str:
    step, before, after = moment.step, moment.before, moment.after
    steals, explosions = (
        before.steals_left - (step.kind == "steals"),
        before.explosions_left - (step.kind == "explodes"),
    )
    if step.kind == "wins":
        setup = make_setup(record.deck, record.rules, len(record.names))
        acting = (
            filter(None, row_of(before, setup))
            if moment.sweeps(setup) and record.rules.swept_cards_act
            else moment.matched(setup)
        )
        effects = [effects_of(card, record.rules) for card in acting]
        steals, explosions = sum(one.steals for one in effects), sum(one.explosions for one in effects)
    elif step.kind not in ("steals", "explodes"):
        return ""
    no_steal = " There is no card to steal." if after.steals_left < steals else ""
    return no_steal + (" There is nobody to explode." if after.explosions_left < explosions else "")


def _the_change(moment: Moment, record: GameRecord) -> str:
    step, names = moment.step, record.names
    if step.kind == "wins":
        gain = moment.after.score[step.seat] - moment.before.score[step.seat]
        setup = make_setup(record.deck, record.rules, len(names))
        matched = moment.matched(setup)
        what = f"the {matched[0].number}" if len(matched) == 1 else f"{len(matched)} cards with a roll of {step.total}"
        if moment.sweeps(setup):
            what = "the whole row"
        losses = (
            f" {with_verb(name, 'loses')} {in_words(list(map(the_card, lost)))}."
            for seat, name in enumerate(names)
            if (lost := moment.lost(setup, seat))
        )
        return f"{with_verb(names[step.seat], 'wins')} {what}, for {plural(gain, 'point')}.{''.join(losses)}"
    if step.kind in ("steals", "explodes"):
        rest = the_move(Move(step.victim + 1, step.card), names).partition(" ")[2]
        loss = moment.before.score[step.victim] - moment.after.score[step.victim]
        return f"{with_verb(names[step.seat], step.kind)} {rest}{'' if step.card else f', for a loss of {loss}'}."
    if step.kind == "now holds" and step.card:
        return f"{with_verb(names[step.seat], 'holds')} {the_card(step.card)} from now on."
    return "The row is cleared." if step.kind == "clears" else ""


def say_hint(coach: Coach, game: Game, hint: Hint, names: Sequence[str]) -> Said:
    best, rival = hint.best, hint.rival
    headline = f"{capitalised(the_move(best, names))}."
    if hint.wins:
        return Said(headline, "It wins the game.")
    if rival is None:
        if len(hint.ranked) == 1:
            return Said(headline, "It is the only move.")
        return Said(headline, "The moves are as good as each other.", "They leave everyone with the same points.")
    if not hint.ranked[rival].is_worse:
        return Said(
            headline,
            f"Or {the_move(rival, names)}: they are about as good as each other.",
            _trade(coach, game, best, rival, names),
        )
    lead = one_game_in(hint.ranked[rival].behind.value)
    margin = f"About {lead} better than the next best, to {the_move(rival, names)}."
    if (bigger := (obvious := coach.obvious(game)[0]).card) and best.card and bigger.points > best.card.points:
        reason = why(coach, game, best, obvious, names)
        return Said(headline, margin, f"Against taking {the_card(bigger)}, it {reason.removeprefix('It ')}")
    return Said(headline, margin, why(coach, game, best, rival, names))


def _trade(coach: Coach, game: Game, best: Move, other: Move, names: Sequence[str]) -> str:
    """Says what speaks for each of two moves that are about as good."""
    ours, theirs = (coach.after(game, move).score[game.me] for move in (best, other))
    if ours != theirs:
        richer, poorer = ("first", "second") if ours > theirs else ("second", "first")
        more = plural(abs(ours - theirs), "more point")
        return f"The {richer} brings {more}, but the {poorer} leaves a safer table, and that evens out."
    if best.victim == other.victim:
        return "They take as many points from the same player."
    victims = in_words([f"{names[move.victim - 1]} with {game.score[move.victim - 1]}" for move in (best, other)])
    return f"They bring the same points, and {victims} are about as dangerous."


def say_verdict(coach: Coach, game: Game, verdict: Verdict, names: Sequence[str]) -> Said:
    if verdict.best == verdict.picked:
        return Said("Good move.", "No other was clearly better.")
    return Said(
        f"That costs about {one_game_in(verdict.cost.value)}.",
        f"Better: {the_move(verdict.best, names)}.",
        why(coach, game, verdict.best, verdict.picked, names),
    )


def why(coach: Coach, game: Game, best: Move, other: Move, names: Sequence[str]) -> str:
    """Returns the largest of the measured differences that favour the best move."""
    ours, theirs = (coach.after(game, move).score for move in (best, other))
    if ours[game.me] >= coach.match.rules.target > theirs[game.me]:
        return "It reaches the target."
    more = ours[game.me] - theirs[game.me]
    if more > 0 and (best.victim == other.victim or _points_matter_most(coach, game, best, other)):
        return f"It simply brings {plural(more, 'more point')}."
    tallies = coach.sequels(game, best), coach.sequels(game, other)
    risks = {
        "It lowers the risk of being the next one robbed": [tally.total("robbed_next") for tally in tallies],
        "It lowers the risk of being the next one exploded": [tally.total("exploded_next") for tally in tallies],
    }
    for seat in set(range(len(names))) - {game.me}:
        risks[f"It cuts the chance that {with_verb(names[seat], 'wins')}"] = [t["seat_wins"][seat] for t in tallies]
    found = []
    for words, counts in risks.items():
        lower, higher = (share(int(count), tallies[0].games) for count in counts)
        if (drop := difference(higher, lower)).low > 0 and drop.value > _TELLING:
            found.append((drop.value, f"{words} from {higher.value:.0%} to {lower.value:.0%}."))
    if found:
        return max(found)[1]
    lower, higher = (max(np.delete(scores, game.me)) for scores in (ours, theirs))
    if lower < higher:
        return f"It leaves the best rival with {lower}, not {higher}."
    return (
        f"It takes its points from {names[best.victim - 1]}, which matters more than how many."
        if more > 0
        else NO_ONE_REASON
    )


def _points_matter_most(coach: Coach, game: Game, best: Move, other: Move) -> bool:
    """Gives the other move the best one's points, and tells whether that closes at least half of the gap."""
    ours, theirs = coach.after(game, best), coach.after(game, other)
    richer = theirs.copy()
    richer.score[game.me] = ours.score[game.me]
    high, low, between = (coach.chances(one, rollouts=_FOR_A_CAUSE)[game.me].value for one in (ours, theirs, richer))
    return between - low >= high - between
