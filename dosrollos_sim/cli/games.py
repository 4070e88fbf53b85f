"""Playing a match, and looking inside its games."""

from pathlib import Path
from typing import Any

import click

import dosrollos_sim
from dosrollos_sim.cli import common
from dosrollos_sim.cli.shell import SETTINGS, say
from dosrollos_sim.errors import InputError
from dosrollos_sim.files import check_new, write_atomically
from dosrollos_sim.version import VERSION

_bots = click.option(
    "--bots", metavar="A,B,...", help="Names (see `dosrollos bots`) or .py files; NAME:key=1 sets a parameter."
)


@click.command(context_settings=SETTINGS)
@_bots
@common.games("Such as 1e6 or 2.5M. With --precision, a cap; with --resume, the new total.  [default: 1e6]")
@click.option(
    "--precision", metavar="POINTS", help="Play until every 95% interval is within this many percentage points."
)
@common.players
@common.seating
@common.game_options
@common.delivery
@click.option("--per-game", metavar="FILE", help="Also write a row for each game, to a .csv or .parquet file.")
@common.resume
@click.version_option(VERSION, package_name="dosrollos-sim")
def simulate(per_game: str | None, **options: Any) -> None:
    """Play a match between bots and show their win rates.

    \b
      simulate --games 1e6 --bots greedy,leader-hunter
    """
    if per_game is not None:
        from dosrollos_sim.studies.per_game import check_target

        # Its folder may be the one that this run is about to make.
        check_target(per_game, folder_to_come=options["out"])
    result: Any = common.run_study("simulate", options)
    if per_game is not None:
        result.save_per_game(
            per_game, **common.given({key: options[key] for key in ("backend", "threads", "scheduler")})
        )
        say(f"Wrote a row for each game to {per_game}")


def _load_match(path: str) -> Any:
    result = dosrollos_sim.load(path)
    if not isinstance(result, dosrollos_sim.Result):
        raise InputError(f"{path} holds a study; name a run of `simulate`.")
    return result


@click.command("per-game")
@click.argument("result")
@click.argument("file")
@_bots
@common.compute
def per_game(result: str, file: str, **options: Any) -> None:
    """Write a row for each game of a saved run to a .csv or .parquet FILE."""
    _load_match(result).save_per_game(file, **common.given(options))
    say(f"Wrote a row for each game to {file}")


@click.command()
@click.argument("result", required=False)
@click.argument("number", required=False, metavar="[GAME]")
@click.option("--game", metavar="N", help="The game's number, from 1, if it is not given as GAME.")
@click.option(
    "--export", nargs=2, metavar="CHOICE FILE", help="Save the position before a choice, for `advise` or `ask`."
)
@click.option("--plot", metavar="FILE.png", help="Where to plot the scores.  [default: game-N.png beside the result]")
@common.no_plots
@_bots
@common.players
@common.seating
@common.game_options
@common.local_backend
def replay(
    result: str | None,
    number: str | None,
    game: str | None,
    export: tuple[str, str] | None,
    plot: str | None,
    no_plots: bool,
    **options: Any,
) -> None:
    """Tell one game of a saved run, roll by roll.

    \b
      dosrollos replay results/20261225-120000-simulate 17
      dosrollos replay --game 17 --bots greedy,mine.py --seed 42     (without a saved run)
    """
    from dosrollos_sim.studies.replay import FailedGame

    options, game = common.given(options), game or number
    if game is None or (result is None and not {"bots", "seed"} <= options.keys()):
        raise InputError("name a run's folder and a game's number, or give --game, --bots and --seed.")
    if result is not None and (extra := options.keys() - {"bots", "backend"}):
        raise InputError(f"a saved run has its own {min(extra)}; leave that option out.")
    if plot and not plot.lower().endswith(".png"):
        raise InputError(f"the plot is a PNG file; name it {Path(plot).stem}.png.")
    for target in filter(None, (plot, export and export[1])):
        check_new(Path(target))
    try:
        run: Any = dosrollos_sim if result is None else _load_match(result)
        story = run.replay(game, **options)
    except FailedGame as failure:
        click.echo(failure.story)
        raise
    position = export and story.position(export[0])
    click.echo(story)
    if export and position:
        position.save(export[1])
        say(f"Saved choice {export[0]} as {export[1]}")
    if not no_plots and (plot or result):
        from dosrollos_sim.report.charts import png

        path = Path(plot) if plot else run.folder / f"game-{story.game}.png"
        write_atomically(path, png(story.plot()))
        say(f"Plotted the scores in {path}")


COMMANDS = (simulate, per_game, replay)
