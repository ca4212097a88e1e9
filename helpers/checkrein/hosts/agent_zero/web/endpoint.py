"""The HTTP side of the canvas: finds the one chat that a request names, and turns every refusal into words."""

import json
from contextlib import closing
from pathlib import Path
from typing import Any

from agent import AgentContext
from flask import Response, send_file

from helpers import projects

from ....errors import CheckreinError
from ....harness import Harness
from ....validation import validate
from ....workspace import REQUEST_LIMIT
from .. import contexts, settings, switching
from ..host import chat_of
from ..supervisor import Supervisor
from .canvas import READINGS, Canvas, Request, Uploads
from .pushing import push
from .views import Json

FORM_OVERHEAD = 2**20


class Off(CheckreinError):
    """The host goes on calling a plugin's endpoints after it is switched off."""


def serve(body: object, http: Any) -> Any:
    """Every action but an upload comes from a JSON body, which no link or picture in a chat can send."""
    if http.method != "POST":  # the host checks this only on a handler's first call
        return _refusal(405, "Use POST.", "refused")
    if http.mimetype == "multipart/form-data":
        body = {"action": "upload", "context_id": http.args.get("context_id", "")}
    try:
        request = validate(Request, body)
        is_for_settings = request.action in ("settings", "check_settings")
        answer = _for_scope(request) if is_for_settings else _for_chat(request, http)
        return _download(answer) if isinstance(answer, Path) else answer
    except Off as error:
        return _refusal(409, str(error), "off")
    except (CheckreinError, OSError) as error:
        return _refusal(400, str(error), "refused")


def _for_scope(request: Request) -> Json:
    scope = settings.scope(request.project, request.profile)
    if not settings.is_enabled(request.project, request.profile):
        raise Off("Checkrein is switched off for this scope. Switch it on above to edit its settings.")
    return scope.form() if request.action == "settings" else {"overrides": scope.overrides(request.settings)}


def _for_chat(request: Request, http: Any) -> Json | Path:
    context = AgentContext.get(request.context_id)
    if context is None or contexts.owner(context) is not context or context.get_data(contexts.ACTOR):
        raise CheckreinError("There is no such chat. Open a chat, and try again.")
    project, profile = projects.get_context_project_name(context), context.agent0.config.profile
    if not settings.is_enabled(project, profile):
        raise Off("Checkrein is switched off for this project or agent. Switch it on in its settings.")
    supervisor = Supervisor.of(context)
    # The supervisor's own harness stays in the project of its last run, and the user may have moved on.
    harness = Harness(chat_of(context), supervisor.harness.host)
    conflict = switching.conflict(project, profile)
    with closing(harness.store):
        try:
            return Canvas(harness, supervisor, [conflict] if conflict else []).answer(request, _uploads(http))
        except supervisor.Error as error:
            raise CheckreinError(str(error)) from None
        finally:
            if request.action not in READINGS:
                push(context)


def _uploads(http: Any) -> Uploads:
    if (http.content_length or 0) > REQUEST_LIMIT + FORM_OVERHEAD:
        raise CheckreinError(f"One upload may hold {REQUEST_LIMIT // 2**20} MiB in all. Send fewer files at once.")
    return [(file.filename or "", file.stream) for file in http.files.getlist("files")]


def _download(path: Path) -> Any:
    name = "".join(filter(str.isprintable, path.name))  # a header takes no line break
    response = send_file(path.open("rb"), "application/octet-stream", as_attachment=True, download_name=name or "file")
    response.headers.update({"Content-Security-Policy": "sandbox", "X-Content-Type-Options": "nosniff"})
    return response


def _refusal(status: int, message: str, code: str) -> Any:
    return Response(json.dumps({"error": message, "code": code}), status, mimetype="application/json")
