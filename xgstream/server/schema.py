"""The API as OpenAPI 3.1. Its shapes come from the very types that are read and written."""

import functools
from importlib.metadata import version
from typing import Any

import msgspec

from xgstream.events import Event, Match
from xgstream.server.posting import Receipt
from xgstream.server.reports import Report
from xgstream.updates import Markets, Update


class Error(msgspec.Struct):
    error: str


class Health(msgspec.Struct):
    status: str
    events: int


@functools.cache
def openapi(most_listed: int) -> dict[str, Any]:
    from xgstream.league import AsItStands

    (event, update, updates, headers, markets, table, report, receipt, health, error), schemas = (
        msgspec.json.schema_components(
            [Event, Update, list[Update], list[Match], Markets, AsItStands, Report, Receipt, Health, Error],
            ref_template="#/components/schemas/{name}",
        )
    )
    text, whole = {"type": "string"}, {"type": "integer", "minimum": 0}

    def content(schema: object, kind: str = "application/json") -> dict[str, Any]:
        return {"content": {kind: {"schema": schema}}}

    def operation(summary: str, answer: dict[str, Any], *parameters: object, **more: object) -> object:
        refusal = {"description": "The cause, and for events the line.", **content(error)}
        responses = {"200": {"description": summary, **answer}, "4XX": refusal, "503": refusal}
        return {"summary": summary, "parameters": parameters, "responses": responses, **more}

    def parameter(name: str, place: str, schema: object, meaning: str) -> object:
        return {
            "name": name,
            "in": place,
            "required": place == "path",
            "schema": schema,
            "description": meaning,
        }

    id = parameter("id", "path", text, "The match's id, percent-encoded.")
    resuming = (
        parameter("Last-Event-ID", "header", whole, "Resume after this message."),
        parameter("after", "query", whole, "The same, for a client that cannot set headers."),
        parameter("beat", "query", whole, "With 1, a `beat` event follows updates and silences."),
    )
    paging = (
        parameter("limit", "query", {**whole, "minimum": 1, "maximum": most_listed}, "The size of a page."),
        parameter("before", "query", whole, "From the Link header of the previous page."),
        parameter(
            "unfinished", "query", {"type": "string"}, "If given, only the matches that have not ended."
        ),
    )
    lines, stream = content(event, "application/x-ndjson"), content(text, "text/event-stream")
    model = content({}, "application/octet-stream")
    token: list[object] = [{"token": []}, {}]
    readings = {
        "/events": operation("The journal, an event a line.", lines, security=token),
        "/matches": operation("Each match's latest update, newest first.", content(updates), *paging),
        "/headers": operation(
            "The match events of those matches.",
            content(headers),
            *paging,
            parameter("id", "query", {"type": "array", "items": text}, "Of these matches instead."),
        ),
        "/matches/{id}/events": operation("Its events as they now stand, one a line.", lines, id),
        "/matches/{id}": operation("A match's latest update.", content(update), id),
        "/matches/{id}/timeline": operation("Its updates, as corrected.", content(updates), id),
        "/matches/{id}/markets": operation("Its markets, with bands.", content(markets), id),
        "/matches/{id}/table": operation(
            "Its league as it stands.",
            content(table),
            id,
            parameter("top", "query", {**whole, "default": 4}, "The places at the top that count."),
            parameter("relegated", "query", {**whole, "default": 3}, "The places that go down."),
        ),
        "/matches/{id}/report": operation("Its events, updates and outlook.", content(report), id),
        "/matches/{id}/stream": operation("Its updates as sent, from the first.", stream, id, *resuming),
        "/stream": operation("Every match's updates from now on.", stream, *resuming),
        "/model": operation("The learned model, as a file for --model.", model, security=token),
        "/healthz": operation("Whether the store answers and this server is up to date.", content(health)),
        "/metrics": operation("Metrics for Prometheus.", content(text, "text/plain")),
    }
    paths = {path: {"get": reading} for path, reading in readings.items()}
    paths["/events"]["post"] = operation(
        "Add events, one a line: all are durable, or none is kept.",
        content(receipt),
        parameter("results", "query", whole, "With 1, the reply holds the updates too."),
        requestBody={"required": True, **lines},
        security=token,
    )
    return {
        "openapi": "3.1.0",
        "info": {"title": "xgstream", "version": version("xgstream")},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
