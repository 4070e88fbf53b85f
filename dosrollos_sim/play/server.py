"""Serves the routes, and decides which requests are answered and what a browser may do with the answers."""

import errno
import logging
import mimetypes
import secrets
import socket
from contextlib import suppress
from pathlib import Path

import waitress
from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from dosrollos_sim.errors import DosRollosError, InputError
from dosrollos_sim.play import box_routes, game_routes, practice_routes
from dosrollos_sim.play.shelf import Shelf
from dosrollos_sim.play.views import View
from dosrollos_sim.play.web import NotReady, coach_for
from dosrollos_sim.reading.text_files import MAX_BYTES
from dosrollos_sim.words import capitalised

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# No form can send these, and another site's script must first ask leave, which is never given.
_BODIES = ("application/json", "application/octet-stream")


def guard(app: Flask, hosts: list[str], secret: str) -> None:
    """With a secret, every address begins with it."""
    # Another name that leads here may be a stranger's, whose page would then count as our own.
    app.config.update(TRUSTED_HOSTS=hosts, MAX_CONTENT_LENGTH=MAX_BYTES)

    @app.before_request
    def check() -> None:
        own_origin = f"{request.scheme}://{request.host}"
        given = request.path.split("/")[1].encode(errors="replace")
        if secret and not secrets.compare_digest(given, secret.encode()):
            abort(403, "This table needs its own link. Scan the code that `dosrollos play --phone` printed.")
        site, origin = request.headers.get("Sec-Fetch-Site", "none"), request.headers.get("Origin", own_origin)
        is_a_link = request.endpoint == "page" and request.headers.get("Sec-Fetch-Dest") == "document"
        if (site not in ("none", "same-origin") and not is_a_link) or origin != own_origin:
            abort(403, "This table takes no requests from other sites. Type its address, or scan its code.")
        if request.method == "POST" and request.mimetype not in _BODIES:
            abort(415, "This table takes changes only from its own page.")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


_THIS_MACHINE = "127.0.0.1"
_THREADS = 8


def make_app(shelf: Shelf, hosts: list[str], secret: str = "") -> Flask:
    root = f"/{secret}" if secret else ""
    mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which a browser will not run
    app = Flask(__name__, static_folder=Path(__file__).parent / "static", static_url_path=f"{root}/static")
    app.config["SHELF"] = shelf
    guard(app, hosts, secret)
    for routes in (game_routes.routes, box_routes.routes, practice_routes.routes):
        app.register_blueprint(routes, url_prefix=f"{root}/api")
    app.add_url_rule(f"{root}/", "page", lambda: app.send_static_file("index.html"))

    @app.errorhandler(NotReady)
    def ask_again(_: NotReady) -> tuple[View, int]:
        return {"waiting": True}, 202

    @app.errorhandler(DosRollosError)
    def refuse(error: DosRollosError) -> tuple[View, int]:
        return {"error": capitalised(str(error))}, 400

    @app.errorhandler(OSError)
    def could_not_save(error: OSError) -> tuple[View, int]:
        return {"error": f"The data folder cannot be used: {error.strerror}. Mend that; no tap is lost."}, 503

    @app.errorhandler(HTTPException)
    def say_why(error: HTTPException) -> tuple[View | Response, int]:
        words = f"That is over the limit of {MAX_BYTES // 10**6} MB." if error.code == 413 else error.description
        return {"error": words} if "/api/" in request.path else Response(
            words, mimetype="text/plain"
        ), error.code or 500

    return app


def _home_address() -> str:
    """Asks the system which of its addresses leads outward. Nothing is sent."""
    try:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect(("192.0.2.1", 9))  # an address that is set aside for examples
            return probe.getsockname()[0]
    except OSError:
        raise InputError("this computer is on no network; join the phone's Wi-Fi, or leave out --phone.") from None


class Server:
    """Listens from the moment that it is made."""

    def __init__(self, shelf: Shelf, port: int, phone: bool) -> None:
        home, secret = (_home_address(), secrets.token_urlsafe(16)) if phone else (_THIS_MACHINE, "")
        app = make_app(shelf, [_THIS_MACHINE, "localhost", home], secret)
        try:
            listener = socket.create_server(("0.0.0.0" if phone else _THIS_MACHINE, port))
        except OSError as error:
            cause = "it is in use, perhaps by another table" if error.errno == errno.EADDRINUSE else error.strerror
            raise InputError(f"cannot listen on port {port}: {cause}; choose another with --port.") from None
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._server = waitress.create_server(
            app, sockets=[listener], threads=_THREADS, max_request_body_size=2 * MAX_BYTES
        )
        ending = f":{listener.getsockname()[1]}/{secret}{'/' if secret else ''}"
        self.link, self.phone_link = f"http://{_THIS_MACHINE}{ending}", f"http://{home}{ending}"
        with suppress(NotReady, InputError):  # this only starts the compiler early
            coach_for(shelf.readable_deck, shelf.rules, 4)

    def run(self) -> None:
        self._server.run()
