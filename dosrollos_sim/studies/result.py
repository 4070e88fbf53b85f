"""The result of one match."""

import os
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from dosrollos_sim import options
from dosrollos_sim.analysis.rates import Rates, length_table, per_finished
from dosrollos_sim.bots.finding import BotsLike, gather
from dosrollos_sim.engine.match import Match, fill_table, make_match
from dosrollos_sim.engine.runner import Compute
from dosrollos_sim.engine.tally import Tally
from dosrollos_sim.game.deck import deck_from_json
from dosrollos_sim.game.rules import make_rules
from dosrollos_sim.report import text
from dosrollos_sim.report.sections import Chart, Report, Section
from dosrollos_sim.studies import stored
from dosrollos_sim.studies.per_game import Rows
from dosrollos_sim.studies.replay import Replay, tell
from dosrollos_sim.studies.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FILES = [f"{name}.{kind}" for name in ("win_rates", "seats", "lengths") for kind in ("csv", "png")]


class Result(Study):
    """A match's `win_rates`, `seats` and `lengths` as DataFrames, and the way to any of its games."""

    def __init__(self, record: dict[str, Any], match: Match | None = None) -> None:
        settings = record["settings"]
        self._match, self._tally = match, Tally.from_json(record["tallies"][0])
        self.deck, self.rules = deck_from_json(settings["deck"]), make_rules(settings["rules"])
        self.partial: bool = record["partial"]
        named = [bot["bot"] for bot in settings["bots"]]
        self._seated = [named[seat % len(named)] for seat in range(settings["players"])]
        self._names = list(dict.fromkeys(self._seated))
        self._rates = Rates(self._tally, [self._names.index(name) for name in self._seated])
        self._record = record
        super().__init__(self._make_report(), record)

    @property
    def unfinished(self) -> int:
        return self._tally.unfinished

    @property
    def fair_rate(self) -> float:
        return self._rates.fair

    @property
    def mean_rolls(self) -> float | None:
        """Per finished game; None if none finished."""
        return per_finished(self._tally, "rolls") if self._tally.finished else None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_match": None}  # its bots cannot be pickled; it becomes like a loaded result

    def plot_win_rates(self) -> "Figure":
        return self.plot("win_rates")

    def plot_seats(self) -> "Figure":
        return self.plot("seats")

    def plot_lengths(self) -> "Figure":
        return self.plot("lengths")

    def replay(self, game: int, *, bots: BotsLike | None = None, backend: str | None = None) -> Replay:
        """The story of one game, counted from 1. A loaded result needs `bots` again only if they have no file."""
        number = options.whole_number(game, "game", 1, self.games)
        return tell(self._same_match(bots), number, backend or self._local_backend)

    def per_game(self, *, bots: BotsLike | None = None, **compute: Unpack[Compute]) -> pd.DataFrame:
        """A row for each game, played again from the seed."""
        return self._rows(bots, compute).frame()

    def save_per_game(
        self, path: str | os.PathLike, *, bots: BotsLike | None = None, **compute: Unpack[Compute]
    ) -> None:
        """Streams `per_game` to a .csv or .parquet file, in memory that does not grow with the games."""
        self._rows(bots, compute).save(path)

    @property
    def _local_backend(self) -> str:
        return "python" if self._record["backend"] == "python" else "cpu"

    def _rows(self, bots: BotsLike | None, compute: Compute) -> Rows:
        chosen: Compute = {"backend": self._local_backend, **compute}
        return Rows(self._same_match(bots), self._tally, chosen)

    def _same_match(self, bots: BotsLike | None) -> Match:
        if self._match and bots is None:
            return self._match
        stored.check_versions(self._record)
        settings = self._record["settings"]
        named = gather(stored.decode(settings["bots"], reread_decks=False) if bots is None else bots)
        stored.check_same(settings["bots"], stored.encode(named), "bots")
        return make_match(fill_table(named, settings["players"]), self.deck, self.rules, self.seed, settings["seating"])

    def to_json(self) -> str:
        record, hashes = self._record, {bot["bot"]: bot["source_hash"] for bot in self._record["settings"]["bots"]}
        bots = [row | {"source_hash": hashes[row["name"]]} for row in self.win_rates.reset_index().to_dict("records")]
        summary = {
            "unfinished": self.unfinished,
            "fair_rate": self.fair_rate,
            "mean_rolls": self.mean_rolls,
            "mean_steals": self._tally.total("steals") / self.games,
            "mean_explosions": self._tally.total("explosions") / self.games,
            "finding": self._report.finding,
            "bots": bots,
            "seats": self.seats.reset_index().to_dict("records"),
            **{key: record["settings"][key] for key in ("players", "seating", "rules", "deck")},
        }
        first = {key: record[key] for key in ("format_version", "kind", "games", "partial", "seed", "play_seconds")}
        return stored.json_text(first | summary | {key: record[key] for key in record if key not in summary})

    def _other_files(self, pictures: dict[str, bytes]) -> dict[str, str]:
        return {}

    def __str__(self) -> str:
        report = self._report
        tables = [text.table_text(report.rows(section), section.units) for section in report.sections[:2]]
        lines = [
            report.title,
            *report.about[:-2],
            report.about[-1],
            "",
            tables[0],
            self._fair_line(),
            "",
            tables[1],
            "",
        ]
        lines += [self._length_line(), "", *report.finding]
        return "\n".join(line if line in tables else text.printable(line) for line in lines)

    def _fair_line(self) -> str:
        return f"The fair rate is {text.number(self.fair_rate, 'rate')}. Brackets hold 95% intervals."

    def _length_line(self) -> str:
        unfinished = f"Unfinished games: {self.unfinished:,}" + f" ({self.unfinished / self._tally.games:.2%})" * bool(
            self.unfinished
        )
        if not self._tally.finished:
            return f"{unfinished}."
        median, long = (self._tally.length_quantile(share) for share in (0.5, 0.95))
        return (
            f"A game takes {self.mean_rolls:.1f} rolls on average (median {median}; 95% within {long}). {unfinished}."
        )

    def _heading(self) -> list[str]:
        settings, games = self._record["settings"], self._tally.games
        named = len(settings["bots"])
        how = "one for each name" if named == len(self._seated) else "by repeating the names"
        moved = "moved round so that all meet the same luck" if settings["seating"] == "balanced" else "fixed"
        lines = [f"{len(self._seated)} seats, filled {how}: {', '.join(self._seated)}; seats {moved}."]
        lines += [f"{alias} is the same bot as {name}, so they share a row." for alias, name in self._record["aliases"]]
        if self.partial:
            lines.insert(0, "PARTIAL: stopped early; these are the games that were finished.")
        elif settings["precision"]:
            reached = (
                "reached" if self._rates.within(settings["precision"] / 100) else "NOT reached within the cap on games"
            )
            lines.append(f"Precision, in points, of ±{settings['precision']:g}: {reached}.")
        elif games > settings["games"]:
            lines.append(
                f"Rounded up from {text.plural(settings['games'], 'game')}, so that every seating comes equally often."
            )
        return lines

    def _make_report(self) -> Report:
        tally, rates = self._tally, self._rates
        title = f"Dos Rollos: {text.plural(tally.games, 'game')}" + " (partial)" * self.partial
        where = text.conditions([self.deck], self.rules, self._record["seed"])
        about = [*self._heading(), f"{self._fair_line()} {self._length_line()}", where]
        tables = {"win_rates": rates.by_bot(self._names), "seats": rates.by_seat(), "lengths": length_table(tally)}
        axis = "win rate in %, with 95% interval; dashed: the fair rate"
        suffix = f", {text.plural(tally.games, 'game')}" + " (partial)" * self.partial
        sections = [
            Section(
                "win_rates",
                "Win rate per seat held" + suffix,
                "win_rates",
                {"name": "text", "seats": "count", "wins": "count", "win_rate": "rate"},
                chart=Chart("intervals", "name", "win_rate", "rate", axis, reference=rates.fair),
            ),
            Section(
                "seats",
                "Wins by seat" + suffix,
                "seats",
                {"seat": "text", "wins": "count", "win_rate": "rate"},
                chart=Chart("intervals", "seat", "win_rate", "rate", axis, "seat", reference=rates.fair),
            ),
            Section(
                "lengths",
                "Length of finished games" + suffix,
                "lengths",
                chart=Chart("histogram", "rolls_from", "games", "number", "% of games at each length", "rolls"),
            ),
        ]
        return Report(title, [self._verdict()], about, tables, sections)

    def _verdict(self) -> str:
        names, rates = self._names, self._rates
        balanced = self._record["settings"]["seating"] == "balanced"
        if not self._tally.finished:
            return text.NONE_FINISHED
        if len(names) == 1:
            return (
                f"Every seat played {names[0]}; the first seat's lead over the last is {text.points(rates.seat_gap())}."
            )
        if balanced and not self._tally.total("split_deals"):
            return f"{text.in_words(names)} chose alike in every game, so this run cannot tell them apart."
        best, second = sorted(range(len(names)), key=lambda bot: -rates.of(bot).value)[:2]
        gap = rates.gap(best, second, comparisons=len(names) * (len(names) - 1) // 2)
        seats = "" if balanced else ", which includes the worth of their fixed seats"
        if gap.sign > 0:
            runner_up = names[second] + ", the next best," * (len(names) > 2)
            return f"{names[best]} is ahead of {runner_up} by {text.points(gap)}{seats}."
        missed = f"{100 * gap.high:.{text.decimals(0, 100 * gap.high)}f} points"
        return (
            f"{names[best]} and {names[second]} are too close to call: "
            f"this run could have missed a gap of up to {missed}{seats}."
        )
