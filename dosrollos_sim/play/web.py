"""What the routes share: the shelf, and reading a request."""

from typing import TypeVar

import msgspec
from flask import current_app, request

from dosrollos_sim.errors import InputError
from dosrollos_sim.play.shelf import Shelf

T = TypeVar("T")


def shelf() -> Shelf:
    return current_app.config["SHELF"]


def body(kind: type[T]) -> T:
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"the request cannot be read: {error}.") from None
