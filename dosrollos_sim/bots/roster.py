"""The bots of one run: each is copied once, and has a label of its own."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from dosrollos_sim.bots import parameters
from dosrollos_sim.bots.bot import Bot
from dosrollos_sim.bots.finding import BotsLike, bot_list, stored_bot
from dosrollos_sim.bots.frozen import Copies, FrozenBot
from dosrollos_sim.bots.parameters import comparable
from dosrollos_sim.words import LONGEST_LABEL, in_words, own_label


class Roster:
    """Two entrants are one only if they are the same shipped name, file or object, with the same parameters."""

    def __init__(self) -> None:
        self._copies: Copies = {}
        self._labels: dict[object, str] = {}  # by identity

    def gather(self, bots: BotsLike) -> list[FrozenBot]:
        """Returns a frozen bot for each, and the very same one for entrants that are one."""
        pooled: dict[object, FrozenBot] = {}
        named = bot_list(bots)
        for bot in named:
            bot.check_has("steal", "explode")
        return [pooled.setdefault(bot.identity, bot) for bot in map(self.freeze, named)]

    def freeze(self, bot: Bot) -> FrozenBot:
        """Unlike `gather`, it takes a bot that has only one of the two functions."""
        frozen = FrozenBot.of(bot, self._copies)
        if frozen.joined:
            frozen = FrozenBot.joining(*map(self._labelled, frozen.joined))
            if frozen.identity == frozen.sides[0].identity:  # both sides are one bot, which has its label already
                return frozen
        return self._labelled(frozen)

    def _labelled(self, bot: FrozenBot) -> FrozenBot:
        if bot.identity not in self._labels:
            is_long = len(bot.label) > LONGEST_LABEL and not bot.joined
            label = bot.name + parameters.spell(bot.changes, digits=3) if is_long else bot.label
            self._labels[bot.identity] = own_label(label, self._labels.values())
        return replace(bot, label=self._labels[bot.identity])


def gather(bots: BotsLike) -> list[FrozenBot]:
    """Serves a run that has only this one list of bots."""
    return Roster().gather(bots)


@cache
def shipped_bot(name: str) -> FrozenBot:
    return FrozenBot.of(stored_bot(name))


def names_of(bots: Iterable[FrozenBot]) -> str:
    return in_words(list(dict.fromkeys(bot.label for bot in bots)))


def sweep_columns(bots: Sequence[FrozenBot]) -> list[dict[str, object]]:
    """Returns each bot's `name` and, as `NAME.KEY`, its value of each parameter that any of them sets."""
    swept = {(side.name, key) for bot in bots for side in bot.sides for key in side.changes}

    def columns(bot: FrozenBot) -> dict[str, object]:
        thief, bomber = bot.sides
        are_namesakes = thief is not bomber and thief.name == bomber.name
        return {
            f"{role if are_namesakes else side.name}.{key}": comparable(value)
            for role, side in (("steal", thief), ("explode", bomber))
            for key, value in side.params.items()
            if (side.name, key) in swept
        }

    return [{"name": bot.name} | columns(bot) for bot in bots]
