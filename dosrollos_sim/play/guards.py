"""Decides which requests the server answers, and what a browser may do with the answers."""

import secrets

from flask import Flask, Response, abort, request

from dosrollos_sim.reading.text_files import MAX_BYTES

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
        if site not in ("none", "same-origin") or origin != own_origin:
            abort(403, "This table takes no requests from other sites. Type its address, or scan its code.")
        if request.method == "POST" and request.mimetype not in _BODIES:
            abort(415, "This table takes changes only from its own page.")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response
