"""The web application: one page and its API, for this computer's browser alone."""

import mimetypes
from typing import Any

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from handwave.errors import HandwaveError
from handwave_host.files import MAX_BYTES
from handwave_host.recordings.importing.sources import MAX_FILES
from handwave_host.studio.api import api
from handwave_host.studio.workshop import Workshop

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def make_app(workshop: Workshop) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and modules then fail
    app = Flask(__name__)
    app.config.update(
        WORKSHOP=workshop,
        TRUSTED_HOSTS=["127.0.0.1", "localhost"],
        MAX_CONTENT_LENGTH=MAX_BYTES,
        MAX_FORM_PARTS=MAX_FILES,
    )
    app.register_blueprint(api)
    app.wsgi_app = workshop.requests.answering()(app.wsgi_app)  # type: ignore[method-assign]

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.before_request
    def refuse_other_sites() -> None:
        """A link may lead to the page, but only the page may use the API."""
        own = f"http://{request.host}"
        site = request.headers.get("Sec-Fetch-Site", "none") if request.blueprint else "none"
        if request.headers.get("Origin", own) != own or site not in ("none", "same-origin"):
            abort(403, "The studio answers only its own page.")

    @app.after_request
    def confine(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HandwaveError)
    @app.errorhandler(OSError)
    def refused(error: Exception) -> tuple[dict[str, Any], int]:
        return {"error": workshop.library.told(error)}, 422

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {"error": error.description}, error.code or 500

    return app
