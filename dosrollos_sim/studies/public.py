"""What the public calls share: their keywords for computing, and the words for their common parameters."""

import inspect
from collections.abc import Callable, Collection
from functools import wraps
from typing import Any, TypeVar, cast

from dosrollos_sim.engine.runner import Compute
from dosrollos_sim.runs.session import AlreadyRun, Computing
from dosrollos_sim.runs.study import RESUMERS, Study

F = TypeVar("F", bound=Callable[..., Any])

_MEANINGS = {
    "bots": "names, files or `Bot`s, in a list or joined by commas.",
    "position": "a `Position`, or its file.",
    "players": "the seats, 2 to 8. By default four, or one for each of more names.",
    "seating": '"balanced" plays each deal with the bots moved round; "rotated" only turns the table; "fixed" neither.',
    "deck": "a shipped deck's name, a spreadsheet, an edition's file, a DataFrame or a `Deck`. None is the stand-in.",
    "rules": 'changes to the rules, as in {"target": 50}.',
    "targets": "a target for some table sizes, as in {2: 120}.",
    "seed": "fixes every game. By default a fresh one is drawn.",
    "cancel_luck": "whether each game's measured luck is taken off the rates, which makes a game worth about five.",
    "out": "a folder to save in. Without it, nothing is written.",
    "plots": "whether plots are saved there too.",
    "backend": '"cpu", "python" to run bots uncompiled, or for most studies "cuda".',
    "threads": "by default, one for each core.",
    "scheduler": 'a Dask scheduler\'s address, a client, or "local".',
    "progress": "whether to show a bar. By default, on a screen.",
}
_COMPUTING = {"out": None, "plots": True} | Compute._field_defaults


def public(resumes: type[Study] | None = None, without: Collection[str] = ()) -> Callable[[F], F]:
    """Spells out a function's `**how` in its signature, less any keywords that it is `without`.

    Its docstring gains a line for each common parameter that it does not explain itself. With `resumes`, the function
    can continue a stored study of that kind, given its settings and `out`.
    """

    def decorate(function: F) -> F:
        own = inspect.signature(function)
        parameters = [one for one in own.parameters.values() if one.kind is not one.VAR_KEYWORD]
        if "how" in own.parameters:
            for name, kind in Computing.__annotations__.items():
                if name not in without:
                    parameters.append(
                        inspect.Parameter(
                            name, inspect.Parameter.KEYWORD_ONLY, default=_COMPUTING[name], annotation=kind
                        )
                    )
        signature = own.replace(parameters=parameters)

        @wraps(function)
        def checked(*arguments: object, **keywords: object) -> Any:
            try:
                signature.bind(*arguments, **keywords)
            except TypeError as error:
                raise TypeError(f"{function.__name__}() {error}") from None
            try:
                return function(*arguments, **keywords)
            except AlreadyRun as run:
                return run.study

        text, prompt, example = inspect.cleandoc(function.__doc__ or "").partition(">>>")
        common = [
            f"{name}: {_MEANINGS[name]}"
            for name in signature.parameters
            if name in _MEANINGS and f"\n{name}: " not in text
        ]
        checked.__doc__ = "\n".join([text.rstrip(), *common, "", prompt + example])
        vars(checked)["__signature__"] = signature
        if resumes:
            RESUMERS[resumes.kind] = checked
        return cast(F, checked)

    return decorate
