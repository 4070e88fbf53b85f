"""The commands that play a match, or look inside games, bots and decks."""

from pathlib import Path
from typing import Any

import click

import dosrollos_sim as dr
from dosrollos_sim import defaults
from dosrollos_sim.cli import flags
from dosrollos_sim.cli.running import given, run_study
from dosrollos_sim.cli.shell import say, show
from dosrollos_sim.errors import InputError, command_line
from dosrollos_sim.files import check_new, write_atomically
from dosrollos_sim.report import text
from dosrollos_sim.version import VERSION

_bots = flags.several(
    "--bots",
    "A,B,...",
    "Names (see `dosrollos bots`) or .py files, or folders from `solve`. NAME:key=1 sets a parameter, and A+B steals "
    "as A and explodes as B.",
)


@flags.command(defaults.SIMULATE)
@_bots
@flags.games("Such as 1e6 or 2.5M. With --precision, a cap; with --resume, the new total.  [default: {games}]")
@flags.precision("Play until every 95% interval is within this many percentage points.")
@click.option(
    "--until-decided",
    metavar="[PP]",
    is_flag=False,
    flag_value="",
    callback=lambda _, __, margin: True if margin == "" else margin,
    help="Play until one of two bots is known to be better, or both within this margin.  [margin: {margin}]",
)
@flags.players
@flags.seating
@flags.game
@flags.cancel_luck
@flags.delivery
@click.option("--per-game", metavar="FILE", help="Also write a row for each game, to a .csv or .parquet file.")
@flags.resume
@click.version_option(VERSION, package_name="dosrollos-sim")
def simulate(per_game: str | None, **typed: Any) -> None:
    """Play a match between bots and show their win rates.

    Luck is cancelled by default with --precision or --until-decided. Otherwise a win rate is wins ÷ games.

    \b
      simulate --games 1e6 --bots greedy,leader-hunter
    """
    if per_game is not None:
        from dosrollos_sim.studies.match.rows import check_target

        # Its folder may be the one that this run is about to make.
        check_target(per_game, folder_to_come=typed["out"])
    result = run_study(dr.simulate, typed)
    if per_game is not None:
        result.save_per_game(per_game, **given({key: typed[key] for key in ("backend", "threads", "scheduler")}))
        say(f"Wrote a row for each game to {per_game}")


def _load_match(path: str) -> "dr.Result":
    result = dr.load(path)
    if not isinstance(result, dr.Result):
        raise InputError(f"{path} holds a study; name a run of `simulate`.")
    return result


@click.command("per-game")
@click.argument("result")
@click.argument("file")
@_bots
@flags.compute
def per_game(result: str, file: str, **typed: Any) -> None:
    """Write a row for each game of a saved run to a .csv or .parquet FILE."""
    _load_match(result).save_per_game(file, **given(typed))
    say(f"Wrote a row for each game to {file}")


@flags.command()
@click.argument("result", required=False)
@click.argument("number", required=False, metavar="[GAME]")
@click.option("--game", metavar="N", help="The game's number, from 1, if it is not given as GAME.")
@click.option(
    "--export", nargs=2, metavar="CHOICE FILE", help="Save the position before a choice, for `advise` or `ask`."
)
@click.option(
    "--plot", metavar="FILE.png", help="Where to plot the scores and chances.  [default: game-N.png beside the result]"
)
@flags.no_plots
@_bots
@flags.players
@flags.seating
@flags.game
@flags.local_backend
def replay(
    result: str | None,
    number: str | None,
    game: str | None,
    export: tuple[str, str] | None,
    plot: str | None,
    no_plots: bool,
    **typed: Any,
) -> None:
    """Tell one game of a saved run, roll by roll, and what each choice cost.

    \b
      dosrollos replay results/20261225-120000-simulate 17
      dosrollos replay --game 17 --bots greedy,mine.py --seed 42     (without a saved run)
    """
    from dosrollos_sim.studies.replay.replays import FailedGame, picture_of

    typed, game = given(typed), game or number
    if game is None or (result is None and not {"bots", "seed"} <= typed.keys()):
        raise InputError("name a run's folder and a game's number, or give --game, --bots and --seed.")
    if result is not None and (extra := typed.keys() - {"bots", "backend"}):
        raise InputError(f"a saved run has its own {min(extra)}; leave that option out.")
    if plot and not plot.lower().endswith(".png"):
        raise InputError(f"the plot is a PNG file; name it {Path(plot).stem}.png.")
    for target in filter(None, (plot, export and export[1])):
        check_new(Path(target))
    try:
        run: Any = dr if result is None else _load_match(result)
        story = run.replay(game, **typed)
    except FailedGame as failure:
        show(failure.story)
        raise
    position = export and story.position(export[0])
    show(f"{story}\n\n{story.review}" if story.has_review else story)
    if export and position:
        position.save(export[1])
        say(f"Saved choice {export[0]} as {export[1]}")
    if not no_plots and (plot or result):
        path = Path(plot) if plot else run.folder / f"game-{story.game}.png"
        write_atomically(path, picture_of(story))
        say(f"Plotted the game in {path}")


@click.command()
@click.argument("result")
@click.argument("file")
@flags.games("Only the first so many.  [default: all]")
@_bots
@flags.threads
def decisions(result: str, file: str, **typed: Any) -> None:
    """Write a row for each option of each choice of a saved run to a .csv or .parquet FILE."""
    _load_match(result).save_decisions(file, **given(typed))
    say(f"Wrote a row for each option to {file}")


@click.command()
@click.argument("result")
@click.argument("file")
@flags.games("Only the first so many.  [default: all]")
@click.option("--misses", is_flag=True, help="Add the rolls that won nothing.")
@click.option("--chances", is_flag=True, help="Add each seat's chance to win.")
@_bots
@flags.threads
def events(result: str, file: str, **typed: Any) -> None:
    """Write a row for each thing that happened in a saved run to a .csv or .parquet FILE."""
    _load_match(result).save_events(file, **given(typed))
    say(f"Wrote a row for each event to {file}")


@click.command()
def bots() -> None:
    """List the shipped bots and those in ./strategies."""
    from dosrollos_sim.bots.finding import available_bots, is_shipped

    rows = [
        [text.printable(name), text.printable(summary) + ("" if is_shipped(path) else " [yours]")]
        for name, (path, summary) in available_bots().items()
    ]
    show(text.aligned(rows, [True, True]))


@click.command()
@click.argument("file", required=False)
@click.option(
    "--template", metavar="OUT", help="Write the deck to a new .csv, .tsv or .xlsx file, or an edition's .toml."
)
@flags.rules
def deck(file: str | None, template: str | None, rules: dict[str, str] | None) -> None:
    """Show how a deck is read, or write one to edit.

    FILE is a spreadsheet, an edition, or a shipped stand-in: stand-in (the default), face-value or action-heavy.
    """
    from dosrollos_sim.game.deck import check_winnable
    from dosrollos_sim.reading.deck_files import read_game_of
    from dosrollos_sim.report.decks import describe_deck, write_deck

    cards, its_rules = read_game_of(file, rules)
    if template is not None:
        write_deck(cards, Path(template), its_rules)
        say(f"Wrote {template}. Edit it, then check it with: {command_line('dosrollos', 'deck', template)}")
        return
    show(describe_deck(cards, its_rules))
    check_winnable(cards, its_rules)


@flags.command()
@click.argument("bot")
@click.argument("position")
@flags.deck
@flags.rules
@flags.local_backend
def ask(bot: str, position: str, deck: str | None, rules: dict[str, str] | None, **typed: Any) -> None:
    """Show what BOT would do in a POSITION file (see `dosrollos advise --help`)."""
    table = dr.read_position(position, deck=deck, rules=rules)
    moves = dr.ask(bot, table, **given(typed))
    if moves.empty:
        raise InputError("there is no victim in this position, so the bot is never asked; give an opponent a card.")
    shown = moves.assign(
        move=moves["words"], rating=[f"{rating:.9g}" for rating in moves["rating"]], how_often_picked=moves["chance"]
    )
    show(f"{table}\n\n{text.table_text(shown, {'move': 'text', 'rating': 'number', 'how_often_picked': 'rate'})}")


@flags.command(defaults.COMPARE)
@click.argument("first")
@click.argument("second")
@flags.several("--against", "FIELD", "Seat FIRST alone among these, and split its edge over SECOND by situation.")
@flags.games("[default: {few}, or {many} with --against]")
@click.option("--examples", metavar="N", help="Positions to show.")
@flags.players
@flags.game
@flags.cancel_luck
@flags.local_backend
@flags.threads
@flags.scheduler
@flags.out("nowhere, or with --against a new folder under results/")
@flags.style
@flags.no_plots
@click.option(
    "--choices", metavar="FILE", help="With --against, write each differing choice to a .csv or .parquet file."
)
def compare(choices: str | None, **typed: Any) -> None:
    """Show where two bots pick differently, and what that gains or loses.

    \b
      dosrollos compare leader-hunter greedy --against greedy
    """
    if choices is not None:
        from dosrollos_sim.studies.match.rows import check_target

        if typed["against"] is None:
            raise InputError("a choice's gain is measured among a field; add one, such as --against greedy.")
        check_target(choices, folder_to_come=typed["out"])
    study = run_study(dr.compare, typed, saves=typed["against"] is not None)
    if choices is not None:
        study.save_choices(choices, threads=typed["threads"], scheduler=typed["scheduler"])
        say(f"Wrote a row for each differing choice to {choices}")
