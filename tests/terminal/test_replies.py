"""Whatever a model answers, the next request is one that providers accept. These runs need no new process."""

import json
import socket

import pytest
from checkrein.hosts.terminal.conversation import Conversation
from checkrein.hosts.terminal.host import TerminalHost
from checkrein.hosts.terminal.model import ModelChoice, ModelError, connect
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel


@pytest.fixture
def converse(tmp_path):
    def converse(model):
        (tmp_path / "project").mkdir()
        harness = TerminalHost(tmp_path / "project", tmp_path / "state").harness
        harness.start("Look around.", "pro")
        session = harness.session
        conversation = Conversation(harness, session.main, session.cancelled, lambda _: model, user_present=False)
        conversation.transcript.tell("Look around.")
        conversation.run()

    return converse


@pytest.fixture
def play(converse):
    """Returns what the model was sent, request by request."""

    def play(*replies):
        script, requests = iter(replies), []

        async def reply(messages, info):
            requests.append((messages, info))
            return next(script, ModelResponse([TextPart("Done.")]))

        converse(FunctionModel(reply))
        return requests

    return play


def calls(*arguments, tool="shell"):
    return ModelResponse([ToolCallPart(tool, each, "same-id") for each in arguments])


def results(request):
    return [part for message in request[0] for part in message.parts if isinstance(part, ToolReturnPart)]


def test_each_call_gets_an_id_of_its_own(play):
    answered = results(play(calls({"command": "echo 1"}, {"command": "echo 2"}), calls({"command": "echo 3"}))[-1])
    assert [part.content[0] for part in answered] == ["1", "2", "3"]
    assert len({part.tool_call_id for part in answered}) == 3


def test_broken_arguments_are_answered(play):
    broken = ModelResponse([TextPart("Half an emoji: \ud83d"), *calls('{"command": "ls', "[1]").parts])
    huge = calls({"path": __file__, "line": 10**30}, tool="read_file")
    answered = results(play(broken, huge)[-1])
    assert ["not one valid JSON object" in part.content for part in answered] == [True, True, False]


def test_nothing_blank_is_sent_back(play):
    task = calls({"agent": "explore", "prompt": "Look."}, tool="task")
    task.parts.insert(0, TextPart("\n"))
    messages, _ = play(task, ModelResponse([TextPart(" ")]))[-1]
    assert [len(message.parts) for message in messages] == [1, 1, 1]
    assert messages[-1].parts[0].content.strip()


@pytest.mark.parametrize("reason", ["length", "content_filter"])
def test_a_reply_that_the_provider_withheld_is_no_answer(play, reason):
    with pytest.raises(ModelError):
        play(ModelResponse([], finish_reason=reason))


def test_no_tool_schema_holds_a_reference(play):
    [(_, info), *_] = play()
    assert "$ref" not in json.dumps([tool.parameters_json_schema for tool in info.function_tools])


def test_a_server_that_is_down_is_named_without_its_password(converse):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"^{address} gave no usable answer"):
            converse(connect(ModelChoice(model="any", base_url=f"http://me:secret@{address}/v1")))


def test_one_huge_call_is_cut_short_with_no_request_for_a_summary(play):
    requests = play(calls({"command": "true", "walrus": "x" * 500_000}))
    assert [bool(info.function_tools) for _, info in requests] == [True, True]
    assert len(str(requests[-1][0])) < 10_000


def test_a_misspelt_tool_of_checkreins_own_is_put_right(play):
    assert "did you mean 'harness_run'?" in results(play(calls({}, tool="harness_runs"))[-1])[0].content
