"""One loopback server that speaks four wire formats, and refuses what each provider documents that it refuses."""

import json
import re
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from zlib import crc32

from scripted_model import Reply, say

STALE_THINKING = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
THOUGHT = "Let me think."
SIGNATURE = "c2VhbGVk"


@dataclass
class Fault:
    """A reply that goes wrong: its stream `ends` early or `breaks`, or the provider gives this as its stop reason."""

    how: str
    reply: Reply


class Refused(Exception):
    pass


def require(condition, refusal):
    if not condition:
        raise Refused(refusal)


def anthropic(body, reply, number, stop):
    messages = body["messages"]
    require(body["max_tokens"] <= 128_000, "max_tokens is over the model's limit")
    require(json.dumps(body).count('"cache_control"') <= 4, "A maximum of 4 blocks with cache_control")
    require(messages[0]["role"] == messages[-1]["role"] == "user", "The conversation must end with a user message")
    for tool in body.get("tools", []):
        require(tool["input_schema"]["type"] == "object", "input_schema.type: Input should be 'object'")
    drops_stale = "block_binding" in body.get("thinking", {})
    owed, used = [], []
    for index, message in enumerate(messages):
        blocks = message["content"]
        require(blocks, "all messages must have non-empty content")
        require(all(text.strip() for text in _of(blocks, "text", "text")), "text must contain non-whitespace text")
        require(THOUGHT not in str(_of(blocks, "text", "text")), "reasoning_extraction")
        answered = _of(blocks[: len(owed)], "tool_result", "tool_use_id")
        require(answered == owed == _of(blocks, "tool_result", "tool_use_id"), "tool_use without tool_result after it")
        used += (owed := _of(blocks, "tool_use", "id"))
        for signature in _of(blocks, "thinking", "signature"):
            require(drops_stale or signature == _signature(body, messages[:index]), STALE_THINKING)
    require(len(set(used)) == len(used), "tool_use ids must be unique")
    require(all(re.fullmatch(r"[\w-]+", name) for name in used), "tool_use.id: String should match pattern")

    signed = {"type": "signature_delta", "signature": _signature(body, messages)}
    blocks = [({"type": "thinking", "thinking": THOUGHT, "signature": ""}, signed)]
    blocks += [({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text})] * bool(reply.text)
    for index, (tool, arguments) in enumerate(reply.calls):
        start = {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": tool, "input": {}}
        blocks.append((start, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}))
    usage = {"input_tokens": 100, "output_tokens": 20}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
    if drops_stale:
        message["input_transformations"] = [{"type": "thinking_dropped", "reason": "prefix_binding_mismatch"}]
    events = [{"type": "message_start", "message": {**message, "content": []}}]
    for index, (start, delta) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events.append({"type": "content_block_delta", "index": index, "delta": delta})
        events.append({"type": "content_block_stop", "index": index})
    if stop in ("ends", "breaks"):
        return events
    ending = {"stop_reason": stop or ("tool_use" if reply.calls else "end_turn")}
    return [*events, {"type": "message_delta", "delta": ending, "usage": usage}, {"type": "message_stop"}]


def responses(body, reply, number, stop):
    items = body["input"]
    calls = _of(items, "function_call", "call_id")
    require(calls == _of(items, "function_call_output", "call_id"), "No tool output found for function call")
    require(all(len(name) <= 64 for name in calls), "call_id: string too long")
    for item, after in pairwise([*items, {}]):
        if item.get("type") == "reasoning":
            require(after.get("id", "").endswith(item["id"][2:]), "reasoning without its required following item")

    thought = [{"type": "summary_text", "text": THOUGHT}]
    output = [{"type": "reasoning", "id": f"rs_{number}_0", "summary": thought, "encrypted_content": "sealed"}]
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        output.append({"type": "message", "id": f"msg_{number}_0", "role": "assistant", "content": content})
    for index, (tool, arguments) in enumerate(reply.calls):
        ids = {"id": f"fc_{number}_{index}", "call_id": f"call_{number}_{index}"}
        output.append({"type": "function_call", **ids, "name": tool, "arguments": json.dumps(arguments)})
    return {"id": f"resp_{number}", "created_at": 1, "model": body["model"], "status": "completed", "output": output}


def chat(body, reply, number, stop):
    """With the rules of the servers that people host, too: llama.cpp's grammars, and strict chat templates."""
    require(not re.search(r'"maxLength": \d{4}', json.dumps(body.get("tools"))), "failed to parse grammar")
    owed = []
    for before, message in pairwise(body["messages"]):
        roles = before["role"], message["role"]
        require(message["role"] != "system", "System message must be at the beginning")
        require(roles not in [("user", "user"), ("assistant", "assistant")], "Conversation roles must alternate")
        require(roles != ("tool", "user") or "stral" not in body["model"], "Unexpected role 'user' after role 'tool'")
        require(message.get("content") or message.get("tool_calls"), "content: expected a string")
        if message["role"] == "tool":
            require(owed and owed.pop(0) == message["tool_call_id"], "a 'tool' message must answer 'tool_calls'")
        else:
            require(not owed, "'tool_calls' must be followed by tool messages")
            owed = [call["id"] for call in message.get("tool_calls", [])]

    functions = [{"name": tool, "arguments": json.dumps(arguments)} for tool, arguments in reply.calls]
    calls = [
        {"id": f"functions.{function['name']}:{index}", "type": "function", "function": function}
        for index, function in enumerate(functions)
    ]
    message = {"role": "assistant", "content": reply.text or None, "reasoning_content": THOUGHT, "tool_calls": calls}
    choice = {"index": 0, "message": message, "finish_reason": stop or ("tool_calls" if calls else "stop")}
    return {"id": f"chat_{number}", "object": "chat.completion", "created": 1, "model": "any", "choices": [choice]}


def gemini(body, reply, number, stop):
    contents = body["contents"]
    require(contents[0]["role"] == contents[-1]["role"] == "user", "requests must end with a user role")
    owed = []
    for content in contents:
        require(content["parts"], "contents.parts must not be empty")
        answers = [part["functionResponse"]["name"] for part in content["parts"] if "functionResponse" in part]
        require(answers == owed, "the number of function response parts must equal the number of function call parts")
        calls = [part for part in content["parts"] if "functionCall" in part]
        require(not calls or calls[0].get("thoughtSignature"), "Function call is missing a thought_signature")
        owed = [part["functionCall"]["name"] for part in calls]

    parts = [{"functionCall": {"name": tool, "args": arguments}} for tool, arguments in reply.calls]
    parts = parts or [{"text": reply.text}]
    parts[0]["thoughtSignature"] = SIGNATURE
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": stop or "STOP"}
    return {"candidates": [candidate], "modelVersion": "any", "responseId": f"gemini_{number}"}


FORMATS = {"/messages": anthropic, "/responses": responses, "/chat/completions": chat, ":generateContent": gemini}


class Providers(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.refusals = deque(), [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.env = {
            **dict.fromkeys(["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GOOGLE_API_KEY"], "a-made-up-key"),
            **dict.fromkeys(["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"], self.url),
            "CHECKREIN_BASE_URL": self.url,
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # so that connections stay open, as a provider's do

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        [speak] = [speak for route, speak in FORMATS.items() if route in self.path]
        step = server.script[0] if server.script else say()
        reply, stop = (step.reply, step.how) if isinstance(step, Fault) else (step, None)
        try:
            answer = speak(body, reply, len(server.requests), stop)
        except Refused as refusal:
            server.refusals.append(str(refusal))
            error = {"type": "error", "error": {"type": "invalid_request_error", "message": str(refusal)}}
            return self._send(400, "application/json", json.dumps(error))
        server.requests.append(body)
        if server.script:
            server.script.popleft()
        if not body.get("stream"):
            return self._send(200, "application/json", json.dumps(answer))
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in answer)
        return self._send(200, "text/event-stream", stream, breaks=stop == "breaks")

    def _send(self, status, content_type, text, breaks=False):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text) + breaks))
        self.end_headers()
        self.wfile.write(text.encode())
        self.close_connection = breaks

    def log_message(self, *_):
        pass


def unmarked(value):
    """Without the cache marks, which move from request to request."""
    if isinstance(value, dict):
        return {key: unmarked(inner) for key, inner in value.items() if key != "cache_control"}
    return [unmarked(inner) for inner in value] if isinstance(value, list) else value


def _signature(body, messages):
    return str(crc32(json.dumps(unmarked([body.get("system"), body.get("tools"), messages])).encode()))


def _of(blocks, kind, key):
    return [block[key] for block in blocks if block.get("type") == kind]
