"""Asks a model through pydantic-ai. The loop is Checkrein's own, so only the direct API is used."""

import asyncio
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from typing import Any
from urllib.parse import urlsplit

from pydantic_ai import ModelSettings, exceptions
from pydantic_ai.capabilities import TRANSIENT_MODEL_ERRORS
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from ...errors import Cancelled
from ...processes import CANCEL_CHECK_SECONDS
from ...tools import Tool
from .fitting import PlainSchema, fitted
from .keys import OWN_KEY
from .model import ModelChoice, ModelError

# Each on top of any quick retries of the provider's SDK.
RETRY_PAUSES = (1, 4, 15)
LONGEST_PAUSE = 60
ERROR_LENGTH = 600
FIXES: dict[type[Exception], str] = {
    exceptions.ModelAuthenticationError: f"Check the provider's key, or {OWN_KEY} for a server of your own.",
    exceptions.ModelNotFoundError: "Check the model's name, and that a server's address ends in /v1 or the like.",
    exceptions.ModelContextWindowExceededError: "Shorten the objective, or use a model with a larger context.",
}


class ContextFull(ModelError):
    """The transcript is too long for the model."""


class Client:
    """One conversation's connections. It has its own event loop, so each worker's thread makes its own."""

    def __init__(self, connect: Callable[[ModelChoice], Model], cancelled: threading.Event) -> None:
        self._connect, self._cancelled = connect, cancelled
        self._runner = asyncio.Runner()
        self._connections = AsyncExitStack()
        self._models: dict[ModelChoice, Model] = {}
        self._definitions: dict[str, ToolDefinition] = {}
        # A new stage or a summary outdates Claude's thinking. pydantic-ai recovers, and the user has nothing to mend.
        warnings.filterwarnings("ignore", ".* rejected a replayed thinking block")

    def ask(self, choice: ModelChoice, messages: list[ModelMessage], tools: Sequence[Tool[Any]] = ()) -> ModelResponse:
        model = self._model(choice)
        parameters = ModelRequestParameters(function_tools=[self._definition(tool) for tool in tools])
        pauses = iter(RETRY_PAUSES)
        while True:
            try:
                return _usable(self._runner.run(self._unless_cancelled(model, messages, parameters)))
            except exceptions.ModelContextWindowExceededError as error:
                raise ContextFull(_cause(model, error)) from error
            except TRANSIENT_MODEL_ERRORS as error:
                if _is_down(error) or (pause := next(pauses, None)) is None:
                    raise ModelError(_cause(model, error)) from error
                if self._cancelled.wait(min(error.retry_after or pause, LONGEST_PAUSE)):
                    raise Cancelled from None
            except (Cancelled, ModelError):
                raise
            except Exception as error:  # a server can answer anything, and each SDK fails on it in its own way
                raise ModelError(_cause(model, error)) from error

    def close(self) -> None:
        with self._runner:
            self._runner.run(self._connections.aclose())

    async def _unless_cancelled(
        self, model: Model, messages: list[ModelMessage], parameters: ModelRequestParameters
    ) -> ModelResponse:
        settings = ModelSettings(cache=True) if "claude" in model.model_name.lower() else None  # others cache unasked
        request = asyncio.ensure_future(
            model_request(model, fitted(model, messages), model_settings=settings, model_request_parameters=parameters)
        )
        while not request.done():
            if self._cancelled.is_set():
                request.cancel()
                raise Cancelled
            await asyncio.wait([request], timeout=CANCEL_CHECK_SECONDS)
        return request.result()

    def _model(self, choice: ModelChoice) -> Model:
        if choice not in self._models:
            self._models[choice] = self._runner.run(self._connections.enter_async_context(self._connect(choice)))
        return self._models[choice]

    def _definition(self, tool: Tool[Any]) -> ToolDefinition:
        key = f"{tool.name} {tool.description}"
        if key not in self._definitions:
            schema = PlainSchema(tool.schema()).walk()
            self._definitions[key] = ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=schema, strict=False
            )
        return self._definitions[key]


def _usable(response: ModelResponse) -> ModelResponse:
    """A reply that the provider withheld, failed to make or cut off before its first word is no attempt to finish."""
    if response.finish_reason == "content_filter":
        raise ModelError("The provider's content filter stopped the reply. Reword the request, or use another model.")
    if response.finish_reason == "length" and not (response.text or response.tool_calls):
        raise ModelError("The model reached its output limit before it answered. Raise that limit, or use another.")
    if response.finish_reason == "error" or response.state == "incomplete":
        raise exceptions.ModelEmptyResponseError(response.model_name or "", "The provider did not complete the reply.")
    return response


def _is_down(error: Exception) -> bool:
    """A connection that breaks during a reply is worth another try. One that never opens or falls silent is not."""
    is_unanswered = isinstance(error, exceptions.ModelConnectionError) and error.phase != "read"
    return is_unanswered or isinstance(error, exceptions.ModelTimeoutError)


def _cause(model: Model, error: Exception) -> str:
    cause = (str(error) or type(error).__name__)[:ERROR_LENGTH]
    if isinstance(error, exceptions.ModelConnectionError | exceptions.ModelInvalidResponseError):
        server = urlsplit(model.base_url or "").netloc.rpartition("@")[2] or model.system
        return f"{server} gave no usable answer ({cause.rstrip('.')}). Check the address, and that it is up."
    return "\n".join([cause, *(fix for kind, fix in FIXES.items() if isinstance(error, kind))])
