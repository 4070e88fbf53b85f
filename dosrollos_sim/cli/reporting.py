"""The commands that write a report."""

from pathlib import Path
from typing import Any

import click

import dosrollos_sim as dr
from dosrollos_sim import defaults
from dosrollos_sim.cli import flags
from dosrollos_sim.cli.running import run_study
from dosrollos_sim.cli.shell import say
from dosrollos_sim.errors import InputError, command_line
from dosrollos_sim.files import write_new
from dosrollos_sim.game.rules import changed, spell_value

_sizes = flags.several("--players", "N,N,...", "Table sizes.")


@flags.command(defaults.TOURNAMENT)
@flags.several("--bots", "A,B,...", "[default: all that `dosrollos bots` lists]")
@flags.several("--against", "FIELD", "Seat each bot alone among these, and drop those that are clearly behind.")
@flags.several("--steal", "A,B,...", "In place of --bots: pair each of these bots' steals with each way to explode.")
@flags.several("--explode", "X,Y,...", "The ways to explode. Of these two and --against, any left out is greedy.")
@click.option("--population", is_flag=True, default=None, help="Play every table, and see who would survive.")
@flags.games_as_needed(
    "For each invasion, pairing or table, and for each bot at the mixed tables or, at most, against a field."
)
@_sizes
@flags.targets
@flags.game
@flags.cancel_luck
@flags.delivery
@flags.resume
def tournament(**typed: Any) -> None:
    """Rank bots, or cross some ways to steal with some ways to explode.

    \b
      dosrollos tournament --steal greedy,leader-hunter,champion --explode greedy,random --against greedy
    """
    run_study(dr.tournament, typed)


@flags.command(defaults.EXPERIMENT)
@click.argument("plan", required=False, metavar="EXPERIMENT.toml")
@flags.games("For each cell, in place of the file's own.")
@flags.seed
@flags.cancel_luck
@flags.delivery
@flags.resume
def run(**typed: Any) -> None:
    """Play the grid of matches that an experiment file declares."""
    if typed["plan"] is None and typed["resume"] is None:
        raise InputError("name an experiment file, such as experiments/target.toml, or a folder to --resume.")
    run_study(dr.experiment, typed)


@flags.command(defaults.BALANCE)
@click.argument("files", nargs=-1, metavar="[DECK [OTHER]]")
@click.option("--deck", "more", metavar="FILE", multiple=True, help="The same as naming a DECK.")
@flags.games_as_needed("For each deck, table size and removed symbol.")
@_sizes
@click.option("--bot", metavar="NAME", help="Who plays.")
@flags.rules
@flags.other_rules
@flags.targets
@click.option("--pace", metavar="SECONDS", help="For a roll.  [default: {pace}, or that of the playtests]")
@click.option("--playtests", metavar="DIR", help="Games that `dosrollos play` recorded, for the pace and to compare.")
@flags.seed
@flags.cancel_luck
@flags.delivery
@flags.resume
def balance(files: tuple[str, ...], more: tuple[str, ...], **typed: Any) -> None:
    """Report how a deck plays, or two editions side by side."""
    if len(files + more) > 2:
        raise InputError("name one deck, or two to see them side by side.")
    run_study(dr.balance, typed | dict(zip(("deck", "other"), files + more, strict=False)))


@flags.command(defaults.ROBUSTNESS)
@flags.several("--bots", "A,B", "The two to compare.")
@click.option("--decks", metavar="N", help="How many to generate, 30 or more.")
@flags.games_as_needed("For each deck and ruling.")
@flags.players
@flags.game
@flags.cancel_luck
@flags.delivery
@flags.resume
def robustness(**typed: Any) -> None:
    """Ask whether a bot's lead survives other decks and rulings.

    Luck is cancelled by default, unless --games is given.
    """
    run_study(dr.robustness, typed)


@flags.command(defaults.ADVISE)
@click.argument("position", required=False, metavar="POSITION.toml")
@click.option("--template", metavar="FILE", help="Write a position to fill in, and do no more.")
@flags.several("--bots", "A,B,...", "Who plays the games on, in seat order.")
@click.option(
    "--rollouts",
    metavar="N",
    help="For each choice.  [default: {heat} and up to {final} more for the close ones, or a quarter of each "
    "where luck is cancelled]",
)
@flags.game
@flags.cancel_luck
@flags.compute
@flags.out("nowhere")
@flags.style
@flags.no_plots
def advise(
    position: str | None, template: str | None, deck: str | None, rules: dict[str, str] | None, **typed: Any
) -> None:
    """Rank the choices in a position by their chance to win, and say why. It takes up to 4,000 choices.

    \b
    A position file; a card is its number and any symbols:
      players = ["Me", "Ana", "Luis"]
      roller = "Me"              # whose roll it is
      roll = 2                   # the first or second roll of the turn
      won = ["8 bolt"]           # on this roll
      row = [4, "9 hand", 12]    # after the refill
      held = [
          [5, "8 bolt"],         # mine, with the card just won
          [3, 11, "10 hand", 6],
          [2, 7],
      ]
    """
    if template is not None:
        from dosrollos_sim.reading.deck_files import read_game_of
        from dosrollos_sim.studies.positions.asking import template as position_to_fill_in

        write_new(Path(template), position_to_fill_in(*read_game_of(deck, rules)))
        say(f"Wrote {template}. Edit it, then run: {command_line('dosrollos', 'advise', template)}")
    elif position is None:
        raise InputError("name a position's file; `dosrollos advise --template position.toml` writes one to fill in.")
    else:
        run_study(dr.advise, typed | {"position": dr.read_position(position, deck=deck, rules=rules)}, saves=False)


@flags.command(defaults.TUNE)
@click.argument("bot")
@flags.several("--field", "A,B,...", "The opponents.")
@click.option(
    "--param", "ranges", metavar="KEY[=LOW:HIGH]", multiple=True, help="Search only these.  [default: all numbers]"
)
@flags.games("For each candidate.")
@click.option("--generations", metavar="N", help="Rounds of the search.")
@flags.players
@flags.game
@flags.cancel_luck
@flags.delivery
def tune(ranges: tuple[str, ...], **typed: Any) -> None:
    """Search for the best values of BOT's parameters."""
    parts = (text.partition("=") for text in ranges)
    run_study(dr.tune, typed | {"params": {key: ends.split(":") if ends else None for key, _, ends in parts}})


@flags.command(defaults.REGRET)
@click.argument("bot")
@flags.several("--opponents", "A,B,...", "Who fills the other seats.")
@flags.games("Games whose choices are judged, 30 or more.")
@click.option("--rollouts", metavar="N", help="For each move.")
@flags.players
@flags.game
@flags.cancel_luck
@flags.delivery
def regret(**typed: Any) -> None:
    """Estimate the win chance that BOT gives up by single choices."""
    run_study(dr.regret, typed)


@flags.command(defaults.ODDS)
@click.argument("position", required=False, metavar="[POSITION.toml]")
@flags.several("--scores", "N,N,...", "In place of a file: each seat's score, from the one about to roll.")
@flags.several("--bots", "A,B,...", "Who plays the games on, in seat order.")
@click.option("--rollouts", metavar="N", help="[default: {rollouts}, or fewer where games are very long]")
@flags.game
@flags.cancel_luck
@flags.compute
@flags.out("nowhere")
@flags.style
@flags.no_plots
def odds(
    position: str | None, scores: str | None, deck: str | None, rules: dict[str, str] | None, **typed: Any
) -> None:
    """Show everyone's chance to win in a position (see `dosrollos advise --help`), or from the scores alone."""
    if position is not None and scores is None:
        table = dr.read_position(position, deck=deck, rules=rules)
    elif scores is not None and position is None:
        table = dr.Position(scores=scores.split(","), deck=deck, rules=rules)  # type: ignore[arg-type]
    elif position is not None:
        raise InputError("give a position's file or --scores, not both; join scores by commas, as in 60,45,30.")
    else:
        raise InputError("name a position's file, or give --scores, such as --scores 60,45,30.")
    run_study(dr.odds, typed | {"position": table}, saves=False)


@flags.command(defaults.SOLVE)
@click.option("--against", metavar="BOT", help="Learn the best reply to a table of this bot.  [default: self-play]")
@flags.games("To learn from.  [default: two minutes' worth on two cores]")
@click.option("--players", metavar="N", help="Seats, 2 to 8.")
@flags.game
@flags.cancel_luck
@flags.threads
@flags.out()
@flags.style
@flags.no_plots
@flags.resume
def solve(**typed: Any) -> None:
    """Learn to play one deck, table size and set of rules. The run's folder is then a bot."""
    solution = run_study(dr.solve, typed)
    deck, rules, players = solution.trained_for
    words = ["simulate", "--bots", f"{solution.folder},champion", "--players", players, "--deck", deck.source or "FILE"]
    switches = [f"--rule={name}={spell_value(value)}" for name, value in changed(rules, deck.edition_rules).items()]
    say(f"Play it with: {command_line(*words, *switches)}")


@flags.command(defaults.DESIGN)
@click.argument("deck", required=False)
@click.option(
    "--goal",
    "goals",
    metavar="MEASURE=LOW:HIGH",
    multiple=True,
    callback=flags.assignments("goal", "median_rolls=75:85"),
    help="Repeatable. Any measure of `balance`; rates are fractions, and an end may be left out.",
)
@_sizes
@flags.several(
    "--change",
    "WHAT,...",
    "Of counts, points, symbols, target, house-rules or one of those, any-points and drop-symbols.",
)
@click.option("--lock", metavar="CARD", multiple=True, help="Repeatable. A number, symbol or card to leave alone.")
@flags.games("For each edit that is tried.  [default: about two minutes in all on two cores]")
@click.option("--bot", metavar="NAME", help="Who plays.")
@flags.rules
@flags.targets
@flags.pace
@flags.seed
@flags.cancel_luck
@flags.delivery
def design(**typed: Any) -> None:
    """Search for the deck nearest to DECK that meets some goals, and write it as a deck or an edition.

    \b
      dosrollos design box.csv --goal median_rolls=75:85 --goal missed_rolls=0:0.78
    """
    run_study(dr.design, typed)


@click.command()
@click.argument("folder")
@flags.games("Extend a match to this total.")
@flags.precision("Extend a match until its intervals are this narrow.")
@flags.compute
@flags.style
@flags.no_plots
def resume(folder: str, **typed: Any) -> None:
    """Continue a stopped run from its checkpoint, or finish writing its FOLDER."""
    run_study(dr.resume, typed | {"resume": folder})
