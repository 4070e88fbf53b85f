"""Measures the project's speed and memory, each as a ratio to something run side by side with it.

Needs a C compiler for the baseline, and a machine that is doing nothing else. Name PARTS to run only those.
"""

import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest import mock

import click
from table import seconds_by_request

import dosrollos_sim as dr
from dosrollos_sim.bots.finding import shipped_folder
from dosrollos_sim.engine.backends import cpu
from dosrollos_sim.engine.backends.chunks import Build
from dosrollos_sim.engine.checks import Checks
from dosrollos_sim.jit.loading import Piece

BOTS = ["greedy", "leader-hunter"]
ROUNDS = 7
SHORT_ROUNDS = 21  # many short turns see a shared machine in the same mood more often than few long ones
COMMAND = [sys.executable, "-m", "dosrollos_sim.cli"]
ONE_PLOT = "import numba, pandas, matplotlib.pyplot as p; p.plot([1, 2]); p.savefig('plot.png')"
HERE = Path(__file__).resolve().parent
EDITION = HERE.parent / "experiments" / "editions" / "second.toml"
AS_PYTHON = "if victim < 0: print(victim)"  # a line that does not compile
Figure = Callable[[], float]
DEFAULT_COMMANDS = (
    "compare leader-hunter greedy",
    "compare leader-hunter greedy --against greedy",
    "odds --scores 60,45,30",
    "balance",
    "robustness",
    "tournament",
)
release: Path | None = None  # a checkout to time those against
tiny = False  # with --tiny, every part runs but measures nothing of worth


def sized(games: float) -> int:
    return max(6, round(games / 5000)) if tiny else round(games)


def show(what: str, value: str) -> None:
    click.echo(f"{what:<72} {value}")


def side_by_side(what: str, ours: Figure, theirs: Figure, unit: str, rounds: int = ROUNDS) -> None:
    """The two take turns, so that a busy moment hits both. Shows the median ratio and the range."""
    pairs = [(ours(), theirs()) for _ in range(1 if tiny else rounds)]
    ratios = [a / b for a, b in pairs]
    ratio, mine, other = (statistics.median(values) for values in (ratios, *zip(*pairs, strict=True)))
    spread = f" ({min(ratios):.3g} to {max(ratios):.3g})" if rounds > 1 else ""
    show(what, f"{ratio:.3f}×{spread}; {mine:.3g} against {other:.3g} {unit}")


def baseline(deck: dr.Deck, players: int, games: int) -> float:
    if not Path("plain").exists():
        subprocess.run(
            [os.environ.get("CC", "cc"), "-O3", "-march=native", HERE / "plain.c", "-o", "plain"], check=True
        )
    games = max(2000, sized(games))  # it times itself in milliseconds
    deck.to_frame().to_csv("deck.csv", index=False)
    output = subprocess.check_output(["./plain", "deck.csv", str(games), "1", *(BOTS * 4)[:players]])
    return games / json.loads(output)["seconds"]


def speed(study: Callable[..., dr.Study], bots: object, games: float, **options: object) -> float:
    result = study(bots, games=sized(games), progress=False, **options)
    return result.games / result.play_seconds


def fixed(bots: Any = BOTS, games: float = 1.5e5, threads: int = 1, **options: Any) -> float:
    return speed(dr.simulate, bots, games, seating="fixed", threads=threads, **options)


def process(*command: Any, **environment: str) -> tuple[float, float]:
    """Returns its seconds and its peak memory in MB."""
    # Measured from a small parent, as a child's peak counts the process that it was forked from.
    code = (
        "import resource as r, subprocess as s, sys, time; t = time.perf_counter(); "
        "s.run(sys.argv[1:], check=True, capture_output=True); "
        "print(time.perf_counter() - t, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    )
    environment = os.environ | environment | {"PYTHONDONTWRITEBYTECODE": ""}  # as an installed package has bytecode
    seconds, peak = subprocess.check_output([sys.executable, "-c", code, *command], env=environment).split()
    return float(seconds), float(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def kernel() -> None:
    deck, mine = dr.read_deck(), Path("mine.py")
    large = dr.Deck((deck.cards * 4 + deck.cards[::6]), "250 cards")
    mine.write_text((shipped_folder() / "leader_hunter.py").read_text().replace("10_000", "20_000"))
    for what, cards, players in (
        ("4 seats", deck, 4),
        ("2 seats", deck, 2),
        ("8 seats", deck, 8),
        ("250 cards", large, 4),
    ):
        ours, theirs = partial(fixed, deck=cards, players=players), partial(baseline, cards, players, 50_000)
        side_by_side(f"One thread, {what}, against plain.c", ours, theirs, "games/s", SHORT_ROUNDS)
    greedy = partial(fixed, "greedy")
    for what, one, other in (
        ("A bot in a user's file, against the shipped one", partial(fixed, ["greedy", mine]), fixed),
        ("Four experts, against four greedy bots", partial(fixed, "expert"), greedy),
        ("master among three greedy bots, against four", partial(fixed, "master,greedy,greedy,greedy", 3e4), greedy),
        ("champion among three, against the same", partial(fixed, "champion,greedy,greedy,greedy", 2e4), greedy),
        ("With luck cancelled, against plain counts", partial(fixed, cancel_luck=True), fixed),
        ("An edition with every effect, against the stand-in", partial(fixed, deck=EDITION), fixed),
        ("With equal_turns, against without", partial(fixed, rules={"equal_turns": True}), fixed),
    ):
        side_by_side(what, one, other, "games/s", SHORT_ROUNDS)
    side_by_side(
        "Two threads, against one", partial(fixed, games=6e6, threads=2), partial(fixed, games=3e6), "games/s", 5
    )
    side_by_side("Compiled, against --backend python", fixed, partial(fixed, games=100, backend="python"), "games/s", 3)


def whole_games(figure: Figure) -> float:
    """Measures the figure with a kernel that plays each seating of a deal from its beginning."""
    plain = cpu._kernel_piece

    def piece(build: Build) -> Piece:
        return plain(build._replace(watcher=replace(build.watcher, name="game played whole", shares_openings=False)))

    with mock.patch.object(cpu, "_kernel_piece", piece):
        return figure()


def forks() -> None:
    for bots in (
        "greedy,leader-hunter",
        "leader-hunter,greedy,greedy,greedy",
        "random,underdog,greedy,next-up",
        "expert,random",
        "random,underdog,greedy,next-up,leader-hunter,revenge,planner,expert",
    ):
        balanced = partial(speed, dr.simulate, bots, 1.6e5, threads=1)
        what = bots if len(bots) < 40 else "eight different bots"
        side_by_side(f"Balanced against fixed seats: {what}", balanced, partial(fixed, bots), "games/s", SHORT_ROUNDS)
    tournament = partial(
        speed,
        dr.tournament,
        "random,greedy,leader-hunter,underdog,next-up,revenge,planner,rule-of-thumb,expert",
        2e4,
        threads=1,
        cancel_luck=False,
    )
    tuning = partial(speed, dr.tune, "planner", 2e4, generations=3, threads=1, cancel_luck=False)
    for what, study in (("A tournament of nine bots", tournament), ("Tuning planner", tuning)):
        side_by_side(f"{what}, against playing each game whole", study, partial(whole_games, study), "games/s", 5)


def precision() -> None:
    def variance(seating: Any, cancel_luck: bool) -> float:
        result = dr.simulate(BOTS, sized(2e6), seating=seating, cancel_luck=cancel_luck, progress=False)
        return (result.win_rates["ci_high"] - result.win_rates["ci_low"]).iloc[0] ** 2 * result.games

    def baseline_seconds() -> float:
        # A bot with two of four seats wins half the games, and its rate is half that share.
        return (1.96 * 0.25 / 0.0002) ** 2 / baseline(dr.read_deck(), 4, 300_000)

    def our_seconds() -> float:
        return dr.simulate(BOTS, precision=1 if tiny else 0.02, threads=1, progress=False).play_seconds

    for what, one, other in (
        ("fixed seats against balanced", ("fixed", False), ("balanced", False)),
        ("fixed seats, plain against luck cancelled", ("fixed", False), ("fixed", True)),
        ("balanced, plain against luck cancelled", ("balanced", False), ("balanced", True)),
    ):
        side_by_side(f"Variance per game, {what}", partial(variance, *one), partial(variance, *other), "", 1)
    side_by_side("Time to ±0.02 pp on one core, plain.c against ours", baseline_seconds, our_seconds, "s", 11)


def command() -> None:
    headline = [*COMMAND, "simulate", "--games", str(sized(1e6)), "--bots", ",".join(BOTS)]

    def seconds(*words: Any, **environment: str) -> float:
        return process(*words, **environment)[0]

    def cold() -> float:
        shutil.rmtree("cold", ignore_errors=True)
        return seconds(*headline) if tiny else seconds(*headline, DOSROLLOS_CACHE="cold")

    def further_bot() -> float:
        Path("new.py").write_text(
            (shipped_folder() / "leader_hunter.py").read_text().replace("10_000", str(time.time_ns() % 10**9))
        )
        began = time.perf_counter()
        dr.simulate("new.py", 1)
        return time.perf_counter() - began

    one_plot()
    side_by_side("The whole command, warm, against imports and one plot", partial(seconds, *headline), one_plot, "s")
    side_by_side("With --no-plots, against the same", partial(seconds, *headline, "--no-plots"), one_plot, "s")
    side_by_side("The first run ever, against the same", cold, one_plot, "s", 3)
    further_bot()
    side_by_side("Compiling a further simple bot, against the same", further_bot, one_plot, "s", 5)


def seconds_of(words: str, checkout: Path = HERE.parent, warm_up: bool = False) -> float:
    """A short run compiles all that the command needs."""
    size = ["--rollouts" if "odds" in words else "--games", "64"] if tiny or warm_up else []
    return process(*COMMAND, *words.split(), *size, "--seed", "1", PYTHONPATH=str(checkout))[0]


def one_plot() -> float:
    return process(sys.executable, "-c", ONE_PLOT, MPLBACKEND="agg")[0]


def defaults() -> None:
    for words in DEFAULT_COMMANDS[:1] if tiny else DEFAULT_COMMANDS:
        seconds_of(f"{words} --cancel-luck", warm_up=True)
        other: Figure
        other, name = one_plot, "imports and one plot"
        if release and "--against" not in words:
            seconds_of(words, release, warm_up=True)
            other, name = partial(seconds_of, words, release), "the release"
        side_by_side(f"{words}, against {name}", partial(seconds_of, words), other, "s", 3)


def memory() -> None:
    def peak(words: str) -> float:
        return process(*COMMAND, *words.split())[1]

    for what, words, few, many in (
        ("simulate", "simulate", "1e6", "5e7"),
        ("a tournament", "tournament --bots greedy,leader-hunter", "1e5", "1e7"),
    ):
        small, large = (partial(peak, f"{words} --games {sized(float(games))}") for games in (few, many))
        side_by_side(f"Peak memory of {what}, {many} games against {few}", large, small, "MB", 1)


def long_games() -> None:
    def peak(games: int) -> float:
        rules = {"target": 300}
        dr.simulate(
            BOTS, sized(games), deck="action-heavy", rules=rules, out=f"long-{games}", plots=False, progress=False
        )
        return process(*COMMAND, "decisions", f"long-{games}", f"long-{games}/options.parquet")[1]

    what = "Peak memory of decisions in long games, 1,000 games against 100"
    side_by_side(what, partial(peak, 1000), partial(peak, 100), "MB", 1)


def studies() -> None:
    def whole(study: Callable[..., Any], *arguments: Any, **options: Any) -> float:
        """Measures games a second from the call to its return, planning and statistics included, with plain counts."""
        began = time.perf_counter()
        return study(*arguments, cancel_luck=False, progress=False, **options).games / (time.perf_counter() - began)

    plain = partial(fixed, games=2e6, threads=2)
    plan = {"games": sized(2e6), "grid": {"bots": [BOTS], "rules": {"swept_cards_act": [True, False]}}}
    position = dr.replay(5, bots=BOTS, seed=1).position(1)
    for what, study in (
        ("A tournament", partial(whole, dr.tournament, BOTS, sized(1e6))),
        ("An experiment", partial(whole, dr.experiment, plan)),
        ("A balance report", partial(whole, dr.balance, games=sized(2e5), players=4)),
        ("A robustness study", partial(whole, dr.robustness, decks=30, games=sized(5e4), seed=1)),
        ("Advice on a game's first choice", partial(whole, dr.advise, position, bots=BOTS, rollouts=sized(5e5))),
    ):
        study()
        side_by_side(f"{what}, against simulate with fixed seats", study, plain, "games/s", 3)


def gains() -> None:
    comparing = partial(speed, partial(dr.compare, BOTS[1]), BOTS[0], 1e6, against=BOTS[0])
    for what, cancel_luck in (("plain counts", False), ("luck cancelled", True)):
        alone = partial(speed, dr.simulate, [BOTS[1], *[BOTS[0]] * 3], 1e6, cancel_luck=cancel_luck)
        ours = partial(comparing, cancel_luck=cancel_luck)
        side_by_side(f"simulate against compare among a field, {what}", alone, ours, "games/s", 5)


def decisions() -> None:
    result = dr.simulate(BOTS, sized(4e4), progress=False)
    count = round((result.mean_steals + result.mean_explosions) * result.games)

    def per_second(export: Callable[[], object]) -> float:
        began = time.perf_counter()
        export()
        for file in Path().glob("options.*"):
            file.unlink()
        return count / (time.perf_counter() - began)

    result.decisions(6)
    for what, export in (
        ("a DataFrame", result.decisions),
        ("Parquet", partial(result.save_decisions, "options.parquet")),
        ("CSV", partial(result.save_decisions, "options.csv")),
    ):
        side_by_side(f"Decisions to {what}, against games played", partial(per_second, export), fixed, "a second", 3)


def events() -> None:
    result = dr.simulate(BOTS, sized(1e5), seating="fixed", progress=False)

    def games_a_second() -> float:
        began = time.perf_counter()
        result.events(threads=1, progress=False)
        return result.games / (time.perf_counter() - began)

    result.events(6)
    side_by_side("Games played, against their events as a DataFrame", fixed, games_a_second, "games/s", SHORT_ROUNDS)


def rulebooks() -> None:
    plain = partial(baseline, dr.read_deck(), 4, 50_000)
    for book in ("sheet", HERE.parent / "experiments" / "rulebooks" / "doubles.py"):
        ours = partial(fixed, games=5e4, rules={"book": book})
        side_by_side(f"The rulebook {Path(book).stem}, against plain.c", ours, plain, "games/s", SHORT_ROUNDS)


def bot_file(name: str, first_line: str, rating: str) -> Path:
    steal = f"def steal(table, victim, card):\n    {first_line}\n    return {rating}\n"
    path = Path(f"{name}.py")
    path.write_text(f"{steal}def explode(table, victim):\n    return table.score[victim]\n")
    return path


def tuples() -> None:
    number, pair = (
        partial(fixed, bot_file(name, "pass", rating))
        for name, rating in (
            ("number", "0.001 * table.score[victim] + card.points"),
            ("pair", "card.points, table.score[victim]"),
        )
    )
    side_by_side("Four bots that rate by a number, against by a tuple", number, pair, "games/s", SHORT_ROUNDS)


def python_bots() -> None:
    from sklearn.ensemble import HistGradientBoostingRegressor

    options, columns = dr.simulate(BOTS, 3000, seed=1).decisions(), ["points", "own_score", "victim_score", "roll"]
    model = HistGradientBoostingRegressor(early_stopping=False).fit(options[columns], options["won"])
    plain = dr.load_bot(bot_file("plain", AS_PYTHON, "0.001 * table.score[victim] + card.points"))
    trees = dr.Bot("trees", rate=lambda options: model.predict(options[columns]))
    alone = {bot.name: partial(fixed, [bot, "greedy", "greedy", "greedy"]) for bot in (plain, trees)}
    for what, one, other in (
        ("A Python bot among three compiled ones, against the kernel", partial(alone["plain"], 3e4), fixed),
        ("The same on two threads, against one", partial(alone["plain"], 6e5, 2), partial(alone["plain"], 1e5)),
        ("100 trees of scikit-learn among three, against the kernel", partial(alone["trees"], 3e4), fixed),
    ):
        side_by_side(what, one, other, "games/s", 3)

    def in_checkout(checkout: Path, bot: Path) -> float:
        match = f"dr.simulate([{str(bot)!r}] + ['greedy'] * 3, {sized(1.5e5)}, seating='fixed', threads=1)"
        code = f"import dosrollos_sim as dr; run = {match}; print(run.games / run.play_seconds)"
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        return float(subprocess.check_output([sys.executable, "-c", code], env=environment, stderr=subprocess.DEVNULL))

    if release:
        for kind, bot in (
            ("a number", Path("plain.py")),
            ("a tuple", bot_file("slow", AS_PYTHON, "card.points, table.score[victim]")),
        ):
            now, then = (partial(in_checkout, checkout, bot) for checkout in (HERE.parent, release))
            side_by_side(f"A Python bot that rates by {kind}, against the release", now, then, "games/s")

    for name, figure in alone.items():
        for games in (1e5, 1e6):
            checks, whole = seconds_checking(partial(figure, games))
            what = f"Checking the bot {name} through {games:,.0f} games, against the whole run"
            show(what, f"{checks / whole:.3f}×; {checks:.3g} against {whole:.3g} s")


def seconds_checking(figure: Figure) -> tuple[float, float]:
    """Times the checks and the whole of one run, as the difference between two runs is mostly noise."""
    plain, seconds = Checks.rate_again, []

    def timed(*arguments: Any) -> None:
        began = time.perf_counter()
        plain(*arguments)
        seconds.append(time.perf_counter() - began)

    with mock.patch.object(Checks, "rate_again", timed):
        began = time.perf_counter()
        figure()
        return sum(seconds), time.perf_counter() - began


def environment() -> None:
    tables = dr.vector_env(max(64, sized(4096)))

    def games_a_second() -> float:
        seen, _ = tables.reset()
        began, games = time.perf_counter(), 0
        for _ in range(60):
            seen, _, over, _, _ = tables.step(seen["action_mask"].argmax(axis=1))
            games += over.sum()
        return games / (time.perf_counter() - began)

    side_by_side("vector_env at 4,096 tables, against the kernel", games_a_second, fixed, "games/s")


def table() -> None:
    seconds = seconds_by_request(1 if tiny else 4)
    idle = statistics.median(seconds.pop("A request that does no work"))
    for what, times in seconds.items():
        middle = statistics.median(times)
        figures = f"{middle / idle:.0f}×; {middle:.3f} s, and {max(times):.3f} s at the slowest of {len(times)}"
        show(f"{what} at the table, against a request that does no work", figures)


def cluster() -> None:
    if find_spec("distributed") is None:
        show("Two workers, against two threads", "not measured: needs the extra 'dask'")
        return
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as local:
        # By its address, as a user's command reaches one: with no client of Dask's own in this process.
        workers = partial(speed, dr.simulate, BOTS, 2e7, scheduler=local.scheduler_address)
        threads = partial(speed, dr.simulate, BOTS, 1e7, threads=2)
        side_by_side("Two one-thread workers, against two threads", workers, threads, "games/s", 3)


def gpu() -> None:
    try:
        dr.simulate(BOTS, sized(1e8), backend="cuda", progress=False)
    except dr.InputError as error:
        show("The GPU", f"not measured: {error}")
        return
    from numba import cuda

    name = cuda.get_current_device().name
    on_gpu, on_cpu = (
        partial(speed, dr.simulate, BOTS, 1.5e9, backend="cuda"),
        partial(speed, dr.simulate, BOTS, 1e6, threads=1),
    )
    side_by_side(
        f"{name.decode() if isinstance(name, bytes) else name}, against one thread", on_gpu, on_cpu, "games/s", 3
    )


PARTS = {
    part.__name__: part
    for part in (
        *(kernel, forks, precision, command, defaults, memory, long_games, studies, gains, decisions),
        *(events, rulebooks, tuples, python_bots, environment, table, cluster, gpu),
    )
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--tiny", "is_tiny", is_flag=True, help="Only check that the parts run.")
@click.option(
    "--release",
    "checkout",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A checkout of another version, for the parts `defaults` and `python_bots` to be timed against.",
)
def main(parts: tuple[str, ...], is_tiny: bool, checkout: Path | None) -> None:
    global tiny, release
    tiny, release = is_tiny, checkout
    click.echo(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        dr.simulate(BOTS, 6, progress=False)
        for name in parts or PARTS:
            PARTS[name]()
        os.chdir(HERE)


if __name__ == "__main__":
    main()
