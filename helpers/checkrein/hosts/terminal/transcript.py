"""One actor's conversation with the model, stored message by message, and shortened when it grows too long."""

import json
from collections.abc import Callable, Iterator, Sequence

from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from ... import prompts
from ...record import short_id
from ...store import Event, Store

CHARACTERS_PER_TOKEN = 4
KEPT_SHARE = 4  # compaction keeps a quarter of the limit word for word
PART_LENGTH = 2000


class Transcript:
    def __init__(self, store: Store, owner: str) -> None:
        self._store, self._owner = store, owner
        self._messages: list[ModelMessage] = []
        self._call_ids: set[str] = set()
        self._last_reminder = ""
        self.tokens = 0
        """An estimate."""
        for event in store.journal(owner):
            self._take(ModelMessagesTypeAdapter.validate_json(event.text), afresh=event.kind == "compacted")
        self._answer_interrupted_calls()

    def __bool__(self) -> bool:
        return bool(self._messages)

    def tell(self, text: str) -> None:
        self._record([ModelRequest([_user(text)])])

    def replied(self, response: ModelResponse) -> ModelResponse:
        """The reply as it is kept. Providers refuse a history with a blank message, or with two calls of one id."""
        plain = json.dumps(ModelMessagesTypeAdapter.dump_python([response], mode="json"), ensure_ascii=False)
        [kept] = ModelMessagesTypeAdapter.validate_json(_encodable(plain))
        assert isinstance(kept, ModelResponse)
        kept.parts = [part for part in kept.parts if not isinstance(part, TextPart) or part.content.strip()]
        for call in kept.tool_calls:
            if call.tool_call_id in self._call_ids:
                call.tool_call_id += f"_{short_id()}"
            self._call_ids.add(call.tool_call_id)
        if kept.text or kept.tool_calls:
            self._record([kept])
        return kept

    def answered(self, call: ToolCallPart, result: str) -> None:
        content = _encodable(result) if result.strip() else prompts.text("terminal", "empty")
        self._record([ModelRequest([ToolReturnPart(call.tool_name, content, call.tool_call_id)])])

    def request(self, instructions: str, reminder: str) -> list[ModelMessage]:
        """Providers keep their cache and the model's reasoning only while each request repeats the last one whole.

        So a reminder stays in the history, and is added again only when it has changed.
        """
        if isinstance(self._messages[-1], ModelResponse):
            self.tell(prompts.text("terminal", "go_on"))
        if reminder not in ("", self._last_reminder):
            self.tell(reminder)
            self._last_reminder = reminder
        *earlier, last = (_joined(each) if isinstance(each, ModelRequest) else each for each in self._messages)
        assert isinstance(last, ModelRequest)
        return [*earlier, ModelRequest(last.parts, instructions=_encodable(instructions))]

    def compact(self, limit: int, summarise: Callable[[list[ModelMessage]], str]) -> bool:
        """Replaces all but the opening message and the latest exchanges by a summary. False if there is too little."""
        cut, room = len(self._messages), limit // KEPT_SHARE
        for index in range(len(self._messages) - 1, 1, -1):
            if (room := room - estimate(self._messages[index])) < 0:
                break
            if isinstance(self._messages[index], ModelResponse):  # so that no result is parted from its call
                cut = index
        if cut <= 1:
            return False
        old = "\n".join(line[:PART_LENGTH] for message in self._messages[:cut] for line in _lines(message))
        summary = old[-limit * CHARACTERS_PER_TOKEN // KEPT_SHARE :]
        if summary != old:  # else it was enough to cut the long parts short
            question = prompts.text("terminal", "summarise", history=old[-limit * CHARACTERS_PER_TOKEN // 2 :])
            summary = summarise([ModelRequest([_user(question)])]).strip() or summary
        opening = [part for part in self._messages[0].parts if isinstance(part, UserPromptPart)][:1]
        head = ModelRequest([*opening, _user(prompts.text("terminal", "summary", summary=summary))])
        self._record([head, *self._messages[cut:]], afresh=True)
        return True

    def _record(self, messages: list[ModelMessage], *, afresh: bool = False) -> None:
        text = ModelMessagesTypeAdapter.dump_json(messages).decode()
        self._store.append(self._owner, Event(kind="compacted" if afresh else "message", text=text))
        self._take(messages, afresh=afresh)

    def _take(self, messages: Sequence[ModelMessage], *, afresh: bool) -> None:
        if afresh:
            self._messages, self._call_ids, self._last_reminder, self.tokens = [], set(), "", 0
        for message in messages:
            self.tokens += estimate(message)
            self._call_ids.update(part.tool_call_id for part in message.parts if isinstance(part, ToolCallPart))
            if isinstance(message, ModelRequest) and self._messages and isinstance(self._messages[-1], ModelRequest):
                self._messages[-1] = ModelRequest([*self._messages[-1].parts, *message.parts])
            else:
                self._messages.append(message)

    def _answer_interrupted_calls(self) -> None:
        parts = [part for message in self._messages[-2:] for part in message.parts]
        calls = {}
        for part in parts:
            if isinstance(part, ToolCallPart):
                calls[part.tool_call_id] = part
            elif isinstance(part, ToolReturnPart):
                calls.pop(part.tool_call_id, None)
        for call in calls.values():
            self.answered(call, prompts.text("terminal", "interrupted"))


def estimate(message: ModelMessage) -> int:
    return sum(map(len, _lines(message))) // CHARACTERS_PER_TOKEN


def _lines(message: ModelMessage) -> Iterator[str]:
    for part in message.parts:
        if isinstance(part, ToolCallPart):
            yield f"{part.part_kind} {part.tool_name}: {part.args}"
        elif isinstance(part, TextPart | UserPromptPart | ToolReturnPart):
            yield f"{part.part_kind}: {part.content}"


def _joined(request: ModelRequest) -> ModelRequest:
    """The results, then all the words as one. Many chat templates refuse two messages of the user in a row."""
    results = [part for part in request.parts if isinstance(part, ToolReturnPart)]
    words = "\n\n".join(str(part.content) for part in request.parts if isinstance(part, UserPromptPart))
    return ModelRequest([*results, UserPromptPart(words)] if words else results)


def _user(text: str) -> UserPromptPart:
    return UserPromptPart(_encodable(text))


def _encodable(text: str) -> str:
    """A file name that is not UTF-8, or half an emoji from a model, can be neither stored nor sent as it is."""
    return text.encode(errors="replace").decode()
