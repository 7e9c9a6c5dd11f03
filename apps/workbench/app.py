"""The workbench's routes. Each question is a POST of JSON to `/api/NAME`; a mistake is answered in a line of text."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from tropes_apps.mistakes import explain_mistake
from tropes_apps.web.page import build_page
from tropes_apps.workbench import concordance, domains, editing, messages, reading, results
from tropes_apps.workbench.desk import Desk
from tropes_apps.workbench.guard import Guard

_MAX_MESSAGE_BYTES = 2**20
_OF_A_STUDY: dict[str, tuple[Callable[..., object], Any]] = {
    "totals": (reading.totals, messages.View),
    "passages": (reading.passages, list[messages.Span]),
    "stretches": (reading.stretches, messages.View),
    "counts": (reading.counts, messages.View),
    "lemmas": (reading.lemmas, messages.Rows),
    "domains": (domains.tables, messages.View),
    "extended": (domains.extended, messages.Rows),
    "entries": (reading.entries, messages.Page),
    "rows": (concordance.rows, messages.Rows),
    "coder": (editing.coder, messages.Coder),
    "decide": (editing.decide, messages.Decision),
    "undo": (editing.undo, messages.Coder),
    "group": (editing.group, messages.Group),
    "remove": (editing.remove, messages.Documents),
    "compare": (results.compare, messages.Comparison),
    "methods": (results.methods, messages.Comparison),
}


def build_app(desk: Desk, *, port: int) -> ASGIApp:
    page = build_page(is_workbench=True)

    def of_study(answer: Callable[..., object], message: object) -> object:
        return answer(desk.study, message)

    def download(write: Callable[..., Path], message: object) -> Response:
        folder = TemporaryDirectory(prefix="tropes-")
        try:
            return FileResponse(
                write(desk.study, message, Path(folder.name)), background=BackgroundTask(folder.cleanup)
            )
        except BaseException:
            folder.cleanup()
            raise

    questions: dict[str, tuple[Callable[..., object], Any]] = {
        **{name: (partial(of_study, answer), shape) for name, (answer, shape) in _OF_A_STUDY.items()},
        "about": (desk.about, None),
        "job": (desk.job, None),
        "stop": (desk.stop, None),
        "batch": (desk.uploads.begin, None),
        "agreement": (lambda: results.agreement(desk.study), None),
        "open": (desk.open, messages.Named),
        "analyze": (desk.analyze, messages.Analysis),
        "sheet": (desk.take_in_labels, messages.Sheet),
        "groups": (desk.take_in_groups, messages.Batch),
        "export": (partial(download, results.write_export), messages.Export),
        "sample": (partial(download, results.write_sample), messages.Sample),
    }

    async def ask(name: str, request: Request) -> Response:
        answer, shape = questions[name]
        if name not in ("about", "job"):
            _check_token(request, desk)
        if _size(request) > _MAX_MESSAGE_BYTES:
            raise ValueError("That is too much to send at once.")
        message = [TypeAdapter(shape).validate_json(await request.body())] if shape else []
        return await run_in_threadpool(lambda: _as_response(answer(*message)))

    async def upload(request: Request) -> Response:
        _check_token(request, desk)
        name = request.query_params.get("name", "")
        await desk.uploads.receive(request.path_params["batch"], name, _size(request), request.stream())
        return Response(status_code=204)

    async def explain(request: Request, error: Exception) -> Response:
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            error = ValueError(f"{' '.join(map(str, first['loc'])) or 'The message'}: {first['msg']}.")
        return PlainTextResponse(desk.reword(explain_mistake(error)), 400)

    routes = [
        Route("/", lambda request: HTMLResponse(page.top + page.bottom)),
        Route("/uploads/{batch}", upload, methods=["PUT"]),
        *(Route(f"/api/{name}", partial(ask, name), methods=["POST"]) for name in questions),
    ]
    mistakes = dict.fromkeys((ValueError, OSError, ImportError, ClientDisconnect), explain)
    return Guard(Starlette(routes=routes, exception_handlers=mistakes), port=port, policy=page.policy)


def _as_response(answer: object) -> Response:
    return answer if isinstance(answer, Response) else Response(json.dumps(answer), media_type="application/json")


def _check_token(request: Request, desk: Desk) -> None:
    if request.headers["x-study"] != desk.token:
        raise ValueError("The workbench was started anew since this page was loaded. Reload the page.")


def _size(request: Request) -> int:
    if "transfer-encoding" in request.headers:
        raise ValueError("A request must say how long it is.")
    return int(request.headers.get("content-length", 0))
