"""Fits a request to the model that is about to get it.

pydantic-ai's own `prepare_messages` would put system messages among the others, which many chat templates refuse.
"""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from typing import Any

from pydantic_ai import InlineDefsJsonSchemaTransformer
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import Model

from ... import prompts
from ...actions import digest

CALL_ID_LENGTH = 9  # Mistral's models take no other


class PlainSchema(InlineDefsJsonSchemaTransformer):
    """Not every server follows a $ref, or can turn a pattern or a long limit into a grammar."""

    def transform(self, schema: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in schema.items() if key not in ("pattern", "maxLength")}


def fitted(model: Model, messages: Iterable[ModelMessage]) -> list[ModelMessage]:
    messages = _portable(model, messages)
    return list(_acknowledging_results(messages) if "stral" in model.model_name.lower() else messages)


def _portable(model: Model, messages: Iterable[ModelMessage]) -> Iterator[ModelMessage]:
    """Of another provider's replies, only the words and the calls. Its thinking and its call ids may be refused."""
    is_foreign = False
    for message in messages:
        if isinstance(message, ModelResponse):
            is_foreign = not model.accepts_server_state(message)
        if is_foreign:
            message = copy(message)
            message.parts = list(_portable_parts(message))
        yield message


def _portable_parts(message: ModelMessage) -> Iterator[Any]:
    for part in message.parts:
        if isinstance(part, ToolCallPart | ToolReturnPart):
            yield replace(part, tool_call_id=digest(part.tool_call_id)[:CALL_ID_LENGTH])
        elif isinstance(part, TextPart | UserPromptPart):
            yield part


def _acknowledging_results(messages: Iterable[ModelMessage]) -> Iterator[ModelMessage]:
    """The chat template of Mistral, Devstral and their kin refuses a user's words straight after a tool's result."""
    for message in messages:
        match message:
            case ModelRequest(parts=[ToolReturnPart(), *_, UserPromptPart() as words]):
                yield ModelRequest(message.parts[:-1])
                yield ModelResponse([TextPart(prompts.text("terminal", "acknowledged"))])
                yield replace(message, parts=[words])
            case _:
                yield message
