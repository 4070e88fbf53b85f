"""The commands for people at a table."""

import io
import threading
import webbrowser
from pathlib import Path
from typing import Any

import click

import dosrollos_sim as dr
from dosrollos_sim.cli import flags
from dosrollos_sim.cli.running import run_study
from dosrollos_sim.cli.shell import say, show
from dosrollos_sim.errors import needs_extra


@click.command()
@flags.deck
@flags.rules
@click.option("--port", metavar="N", default="8642", show_default=True, help="With 0, any that is free.")
@click.option("--data", metavar="DIR", help="Where your box and games are kept.  [default: your user data folder]")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@click.option("--phone", is_flag=True, help="Also serve the home network, and print a code to scan.")
def play(
    deck: str | None, rules: dict[str, str] | None, port: str, data: str | None, no_browser: bool, phone: bool
) -> None:
    """Open the table in a browser: follow a real game, play bots, solve puzzles and review."""
    from platformdirs import user_data_path

    from dosrollos_sim.reading import values

    try:
        import segno

        from dosrollos_sim.play.server import Server
        from dosrollos_sim.play.shelf import Shelf
    except ModuleNotFoundError:
        raise needs_extra("the table", "play") from None

    number = values.whole_number(port, "port", 0, 65535)
    folder: Path = user_data_path("dosrollos-sim", False) if data is None else values.path(data, "data")
    shelf = Shelf(folder, None if deck is None else dr.read_deck(deck), rules)
    server = Server(shelf, number, phone)
    show(f"The table is at {server.link}")
    if phone:
        code = io.StringIO()
        segno.make(server.phone_link).terminal(code, compact=True)
        show(f"On a phone, scan this or open {server.phone_link}\n{code.getvalue()}")
    say(f"Your games are kept in {shelf.games}, and your box as {shelf.box_file}. Ctrl-C stops the table.")
    if deck is not None and shelf.given_deck is None:
        say(f"That box was saved in place of {deck}, and so is the one in play.")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=[server.link], daemon=True).start()
    server.run()


@flags.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--seed", metavar="N", help="Fixes the rollouts.")
@flags.out("nowhere")
@flags.style
@flags.no_plots
def review(**typed: Any) -> None:
    """Review recorded games, from their files or a folder of them.

    \b
    A game's file, as `dosrollos play` saves it or as typed:
      players: Ana, Luis, Marta
      up 7, 8 bolt, 4
      Luis wins 7
      up 5
      Ana wins 8
      up 11
      Ana steals 7 from Luis
    """
    run_study(dr.review, typed, saves=False)
