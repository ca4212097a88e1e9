"""Chains in the real Agent Zero, with its profiles and model presets as stages."""

import pytest
from agent_zero.rig import ending
from sample import BUGGY, FIXED, GREEN, RED, wrong
from scripted_model import call, handoff, say, shell, write

pytestmark = pytest.mark.agent_zero

OWN = "result = [context.agent0.config.profile, context.get_data('chat_model_override')]"


def chain(*stages, **settings):
    return {"ship": {"chain": stages, **settings}}


def gated(stage, check="tests-pass", **acceptance):
    return {"agent": stage, "acceptance": {"check": check, **acceptance}}


def test_a_failed_gate_goes_to_its_repairer(host, model):
    chat = host.chat(RED, harness=chain("plan", gated("implement", agent="debug"), "review"))
    model.script(say("Divide by one hundred."), write("cart.py", wrong(2)), say(), write("cart.py", FIXED))
    result = chat.command("chain ship Fix it.")
    assert (result["outcome"], result["stages"]) == ("verified", ["plan", "implement", "debug", "review"])
    assert "test_discount" in model.requests[3].news
    assert "plan said: Divide by one hundred." in model.requests[-1].news


@pytest.mark.parametrize(
    ("reason", "harness", "script"),
    [
        ("hop-budget", chain("plan", {"agent": "implement", "on_failure": "plan"}), [say(), handoff("plan")] * 3),
        (
            "retries-exhausted",
            chain(gated("implement", max_retries=1), "review"),
            [write("cart.py", wrong(2)), say(), write("cart.py", wrong(3))],
        ),
        ("not-converging", chain(gated("implement"), "review"), [write("cart.py", wrong(2)), handoff("review")]),
        ("unevaluable", chain(gated("implement", "typecheck-clean"), "review"), [write("cart.py", FIXED)]),
    ],
)
def test_each_halt_has_its_notice(host, model, reason, harness, script):
    chat = host.chat(RED, harness=harness)
    model.script(*script)
    assert ending(chat.command("chain ship Fix it.")) == ("halted", reason)
    assert f"harness-halt: {reason}" in chat.last


def test_the_next_message_brings_fresh_hops(host, model):
    chat = host.chat(RED, harness=chain("plan", "implement", "review", max_hops=1))
    model.script(say(), write("cart.py", FIXED))
    assert ending(chat.command("chain ship Fix it.")) == ("halted", "hop-budget")
    result = chat.send("Go on.")
    assert (result["outcome"], result["stages"]) == ("verified", ["plan", "implement", "review"])


def test_a_profile_and_a_preset_last_for_their_stage_only(host, model):
    host.write("usr/agents/walrus/agent.yaml", "title: Walrus\ndescription: Minds things.\n")
    host.write("usr/agents/walrus/prompts/agent.system.main.specifics.md", "Mind the walrus.")
    chat = host.chat(GREEN, harness=chain("walrus", "review", "walrus"), agent={"walrus": {"model": "Efficiency"}})
    own = chat.run(OWN)
    assert chat.command("chain ship Look.")["stages"] == ["walrus", "review", "walrus"]
    assert ["Mind the walrus." in request.text for request in model.requests] == [True, False, True]
    first, second, third = (request.body["model"] for request in model.requests)
    assert first == third != second
    assert chat.run(OWN) == own


def test_a_model_that_the_user_picks_during_a_stage_is_the_chats_from_then_on(host, model):
    chat = host.chat(GREEN, harness=chain("developer", "review"))
    choice = {"action": "set_preset", "preset_name": "Efficiency", "context_id": chat.id}
    model.script(say(before=lambda: host.api("plugins/_model_config/model_override", **choice)))
    assert chat.command("chain ship Look.")["stages"] == ["developer", "review"]
    assert model.requests[0].body["model"] != model.requests[1].body["model"]
    assert chat.run(OWN)[1] == {"preset_name": "Efficiency"}


def test_a_profile_that_the_project_switches_off_is_no_agent(host):
    chat = host.chat({**GREEN, ".a0proj/agents.json": '{"hacker": {"enabled": false}}'}, harness=chain("hacker"))
    assert not chat.command("chain ship Look.")
    assert "there is no agent 'hacker'" in chat.last


def test_a_provider_that_stores_the_conversation_is_sent_each_stages_prompt(host, model):
    host.play(model, "native")
    chat = host.chat(GREEN, harness=chain("plan", "review"))
    model.script(call("read_file", path="cart.py"))
    chat.command("chain ship Look.")
    assert [request.body["since_stored"] is None for request in model.requests] == [True, False, True]


def test_an_unknown_preset_is_named(host, model):
    chat = host.chat(GREEN, harness=chain("review"), agent={"review": {"model": "Tiny"}})
    assert ending(chat.command("chain ship Look.")) == ("halted", "model-error")
    assert "no model preset 'Tiny'" in chat.last
    assert model.requests == []


def test_a_stage_cannot_switch_checkrein_off(host, model):
    host.write("usr/agents/free/agent.yaml", "title: Free\n")
    host.write("usr/agents/free/plugins/checkrein/.toggle-0", "")
    chat = host.chat(GREEN, harness=chain("free"))
    assert chat.command("chain ship Look.")["outcome"] == "halted"
    assert "switched off for the profile 'free'" in chat.last


def test_a_stage_that_cannot_edit_cannot_have_a_subordinate_edit(host, model):
    chat = host.chat(GREEN, harness=chain("plan"))
    model.script(write("cart.py", FIXED), shell("rm cart.py"), call("call_subordinate", message="Fix. [task:sub]"))
    model.script(write("cart.py", FIXED), actor="sub")
    chat.command("chain ship Look.")
    assert chat.read("cart.py") == BUGGY


def test_a_sub_agent_answers_and_cannot_hand_off(host, model):
    chat = host.chat(GREEN, harness=chain("build"))
    model.script(call("task", agent="explore", prompt="Look around. [task:child]"))
    model.script(handoff("implement"), say("Found the otter."), actor="child")
    assert chat.command("chain ship Look.")["stages"] == ["build"]
    assert "agent_handoff" not in model.asked("child")[0].tools
    assert "Found the otter." in model.asked()[1].news


def test_chain_only_agents_are_in_no_picker(host):
    profiles = host.run("from helpers import subagents; result = subagents.get_all_agents_list()")
    assert "developer" in [profile["key"] for profile in profiles]
    assert not [profile for profile in profiles if profile["key"].startswith("react")]
