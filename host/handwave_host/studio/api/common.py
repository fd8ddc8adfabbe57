"""What the routes share: the workshop, and the values in a request."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from flask import Blueprint, current_app, request

from handwave.errors import HandwaveError
from handwave_host.recordings.history import Step
from handwave_host.studio.workshop import Workshop

T = TypeVar("T")
Json = dict[str, Any]

api = Blueprint("api", __name__, url_prefix="/api")


def workshop() -> Workshop:
    shop: Workshop = current_app.config["WORKSHOP"]
    return shop


def optional(name: str, kind: type[T]) -> T | None:
    body = request.get_json()
    return None if isinstance(body, dict) and body.get(name) is None else given(name, kind)


def given(name: str, kind: type[T]) -> T:
    body = request.get_json()
    if not isinstance(body, dict) or not isinstance(value := body.get(name), kind):
        raise HandwaveError(f"The request has no valid “{name}”. Reload the page.")
    return value


@contextmanager
def parsing() -> Iterator[None]:
    """Around the reading of a request's nested values."""
    try:
        yield
    except (ValueError, TypeError, AttributeError, IndexError) as error:
        raise HandwaveError("The request makes no sense. Reload the page.") from error


def step_view(step: Step | None) -> Json | None:
    """The page names a step by its id when it wants that undone."""
    return {"id": step.id, "told": step.told} if step else None
