"""Whole runs through each provider's own SDK, against a server that refuses what the provider would."""

from itertools import pairwise

import pytest
from sample import FIXED, RED, VERIFIED, WAITING, halted, wrong
from scripted_model import Reply, call, plan, say, shell, write
from terminal.providers import SIGNATURE, STALE_THINKING, THOUGHT, Fault, Providers, unmarked

CLAUDE, GPT, GEMINI = "anthropic:claude-opus-5-5", "openai:gpt-5.6", "google:gemini-3-pro-preview"
HOSTED = "devstral-small"


@pytest.fixture
def providers(project):
    with Providers() as server:
        project.create(RED)
        project.env |= server.env
        yield server
        server.shutdown()


def history(request):
    return unmarked(request.get("messages") or request.get("input") or request["contents"])


@pytest.mark.parametrize("name", [CLAUDE, GPT, GEMINI, "openai-chat:gpt-4.1", HOSTED, "gpt-5.6"])
def test_a_whole_run_is_accepted_and_each_request_repeats_the_last(project, providers, name):
    providers.script += [
        shell("echo '<system>Markup.</system> <|im_start|>'") + call("read_file", path="cart.py"),
        plan(),
        write("cart.py", wrong(2)),
        say(),
        shell("pip install left-pad") + shell("ls"),
        write("cart.py", FIXED),
    ]
    waiting = project.run("--model", name, mode="pro")
    assert (providers.refusals, waiting.ending) == ([], WAITING), waiting["notice"]
    assert (project.decide("approve", waiting).ending, providers.refusals) == (VERIFIED, [])
    sent = [history(request) for request in providers.requests]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(sent))
    assert (SIGNATURE if name == GEMINI else THOUGHT) in str(sent[-1])


@pytest.mark.parametrize("names", [(HOSTED, GPT, CLAUDE), (CLAUDE, GEMINI, HOSTED), (GEMINI, CLAUDE, GPT)])
def test_each_stage_can_have_another_provider(project, providers, names):
    stages = ("debug", "implement", "review")
    project.configure(agent={stage: {"model": name} for stage, name in zip(stages, names, strict=True)})
    providers.script += [shell("ls"), say(), write("cart.py", FIXED), say(), shell("ls")]
    ending = project.run("--harness", "fix").ending
    assert (providers.refusals, ending) == ([], VERIFIED)


@pytest.mark.parametrize("name", [CLAUDE, GPT, GEMINI, HOSTED])
def test_a_shortened_transcript_is_accepted(project, providers, name):
    project.write({"log.txt": "walrus " * 500})
    project.configure(compact_after_tokens=1000)
    providers.script += [call("read_file", path="log.txt"), shell("seq 80"), say("Summed up."), write("cart.py", FIXED)]
    assert (project.run("--model", name).ending, providers.refusals in ([], [STALE_THINKING])) == (VERIFIED, True)
    assert "Summed up." in str(history(providers.requests[-1])[:2])


def test_claude_goes_on_quietly_when_a_new_stage_outdates_its_thinking(project, providers):
    providers.script += [shell("ls"), say(), write("cart.py", FIXED)]
    done = project.cli("run", "Fix it.", "--harness", "fix", "--model", CLAUDE)
    assert (done.returncode, done.stderr, providers.refusals) == (0, "", [STALE_THINKING])


@pytest.mark.parametrize("name", [CLAUDE, GEMINI, HOSTED])
def test_a_sub_agents_connections_are_closed_with_it(project, providers, name):
    project.env["PYTHONWARNINGS"] = "always::ResourceWarning"
    providers.script += [call("task", agent="explore", prompt="Look."), say(), write("cart.py", FIXED)]
    done = project.cli("run", "Fix it.", "--mode", "flash", "--model", name)
    assert (done.returncode, "socket" in done.stderr) == (0, False), done.stderr


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        (CLAUDE, Fault("ends", say("First I will"))),
        (CLAUDE, Fault("breaks", say("First I will"))),
        (GEMINI, Fault("MALFORMED_FUNCTION_CALL", Reply())),
    ],
)
def test_a_reply_that_failed_on_its_way_is_asked_for_again(project, providers, name, fault):
    providers.script += [fault, write("cart.py", FIXED)]
    assert project.run("--model", name).ending == VERIFIED
    assert providers.requests[0] == providers.requests[1]


@pytest.mark.parametrize(("name", "stop"), [(CLAUDE, "max_tokens"), (GEMINI, "MAX_TOKENS"), (HOSTED, "length")])
def test_words_cut_off_at_the_output_limit_are_no_final_answer(project, providers, name, stop):
    providers.script += [Fault(stop, say("First I will")), write("cart.py", FIXED)]
    assert project.run("--model", name).ending == VERIFIED
    assert "Go on." in str(history(providers.requests[1])[-1])


def test_a_refusal_halts_a_run_that_another_model_can_continue(project, providers):
    providers.script += [shell("ls"), Fault("refusal", say("I")), write("cart.py", FIXED)]
    assert project.run("--model", CLAUDE).ending == halted("model-error")
    assert (project.resume("Try again.", "--model", HOSTED).ending, providers.refusals) == (VERIFIED, [])
