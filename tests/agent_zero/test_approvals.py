"""Risky actions wait for the user, by whichever of Agent Zero's routes they come."""

import json

import pytest
from agent_zero.rig import Chat, until
from sample import BUGGY, FIXED, GREEN, RED
from scripted_model import call, say, shell, write

pytestmark = pytest.mark.agent_zero

INSTALL = "pip install left-pad"
IN_TERMINAL = {"tool_name": "code_execution_tool", "tool_args": {"runtime": "terminal", "code": INSTALL}}


def statuses(result):
    return [checkpoint["status"] for checkpoint in result["checkpoints"]]


def rules(result):
    return [finding["rule"] for checkpoint in result["checkpoints"] for finding in checkpoint["findings"]]


@pytest.mark.parametrize("style", ["text", "native"])
def test_an_approved_command_runs_once_where_it_was_shown(host, model, pip, style):
    host.play(model, style)
    chat = host.chat(RED)
    model.script(shell("cd tests"), shell(INSTALL), write("cart.py", FIXED))
    assert chat.command("flash Fix it.")["outcome"] == "waiting"
    assert f"It would run in {chat.root / 'tests'}:\n    {INSTALL}\n" in chat.last
    assert (chat.send("Yes, go ahead.")["outcome"], pip(), len(model.asked())) == ("waiting", [], 2)
    assert chat.command("approve")["outcome"] == "verified"
    assert "The user approved" in model.asked()[2].news
    chat.command("approve")
    assert chat.last == "No checkpoint is pending."
    assert pip() == [(str(chat.root / "tests"), "install left-pad")]


def test_a_command_is_judged_in_the_folder_of_a_nested_shell(host, model, pip):
    chat = host.chat(GREEN)
    model.script(shell("ls"), shell("ls -a"), shell("bash"), shell("cd tests"), shell(INSTALL))
    chat.send("Pad it.")
    assert f"It would run in {chat.root / 'tests'}:\n    {INSTALL}\n" in chat.last


def test_a_denial_wakes_the_agent_with_the_users_words(host, model, pip):
    chat = host.chat(GREEN)
    model.script(shell(INSTALL))
    [checkpoint] = chat.send("Pad it.")["checkpoints"]
    assert statuses(chat.command("deny 0123abcd")) == ["pending"]
    assert statuses(chat.command(f"deny {checkpoint['id']} Use str.rjust.")) == ["denied"]
    assert "Use str.rjust." in model.asked()[1].news
    assert pip() == []


def test_a_busy_session_does_not_swallow_an_approved_command(host, model, pip, sleeper):
    quick = {"code_exec_first_output_timeout": 1, "prompt_patterns": r"agent@host:.*\$ ?$"}
    chat = host.chat({**GREEN, ".a0proj/plugins/_code_execution/config.json": json.dumps(quick)})
    model.script(shell("sleeper"), shell(INSTALL))
    chat.send("Pad it.")
    chat.command("approve")
    assert pip() == [(str(chat.root), "install left-pad")]
    assert "session 1" in model.asked()[2].news


def test_the_agent_can_ask_about_an_exact_call(host, model):
    chat = host.chat(GREEN)
    patch = {"action": "patch", "path": "cart.py", "old_text": "- discount", "new_text": "- abs(discount)"}
    model.script(
        call("harness_checkpoint", reason="A comment.", target_tool_name="text_editor", target_tool_args=patch)
    )
    chat.send("Tidy it.")
    assert "+    return sum(prices) - abs(discount)" in chat.last
    assert chat.read("cart.py") == BUGGY
    chat.command("approve")
    assert "abs(discount)" in chat.read("cart.py")


def test_a_long_command_is_shown_whole(host, model):
    chat = host.chat(GREEN)
    command = f"{INSTALL} " + " ".join(f"pad{number}" for number in range(3000))
    model.script(shell(command))
    chat.send("Pad it.")
    assert command in "".join(item["content"] for item in chat.log if item["type"] == "hint")


def test_a_secret_stays_masked_and_still_reaches_the_command(host, model, pip):
    chat = host.chat({**GREEN, ".a0proj/secrets.env": "TOKEN=hunter2-hunter2\n"})
    model.script(shell("echo §§secret(TOKEN)"), shell("pip install --index-url §§secret(TOKEN) left-pad"))
    assert [checkpoint["categories"] for checkpoint in chat.send("Pad it.")["checkpoints"]] == [["install"]]
    chat.command("approve")
    assert pip() == [(str(chat.root), "install --index-url hunter2-hunter2 left-pad")]
    stored = b"".join(path.read_bytes() for path in (host.root / "usr/checkrein").glob("checkrein.db*"))
    assert b"left-pad" in stored
    assert "hunter2" not in stored.decode(errors="replace") + chat.text + model.requests[-1].text


def test_an_approval_does_not_leak_into_a_branch(host, model, pip):
    chat = host.chat(GREEN)
    model.script(shell(INSTALL))
    [checkpoint] = chat.command("flash Pad it.")["checkpoints"]
    reply = host.api("plugins/_chat_branching/branch_chat", context=chat.id, log_no=len(chat.log) - 1)
    branch = Chat(host, reply["ctxid"], chat.root)
    branch.command(f"approve {checkpoint['id']}")
    assert branch.send("Hi.")["checkpoints"] == []
    assert (statuses(chat.result), pip()) == (["pending"], [])


@pytest.mark.parametrize(
    "route",
    [
        call("input", keyboard=INSTALL),
        call("code_execution_tool", runtime=" Terminal ", code=INSTALL, cwd="/somewhere/else"),
        call("code_execution_tool", runtime="python", code=f"import os; os.system({INSTALL!r})"),
        call("code_execution_tool", runtime="nodejs", code=f"require('child_process').execSync({INSTALL!r})"),
        call("code_execution_remote", runtime="terminal", code=INSTALL),
        call("parallel", tool_calls=[IN_TERMINAL]),
        call("call_subordinate", message="Pad it. [task:sub]"),
        call("parallel", tool_calls=[{"tool_name": "call_subordinate", "tool_args": {"message": "Pad. [task:sub]"}}]),
    ],
    ids=["input", "spelling", "python", "node", "remote", "parallel", "subordinate", "parallel-subordinate"],
)
def test_every_way_to_run_code_meets_the_guard(host, model, pip, route):
    chat = host.chat(GREEN)
    model.script(route)
    model.script(shell(INSTALL), actor="sub")
    result = chat.send("Pad it.")
    assert (result["outcome"], result["checkpoints"][0]["categories"], pip()) == ("waiting", ["install"], [])
    assert f"It would run in {chat.root}:" in chat.last


def test_text_typed_into_an_interpreter_is_judged_as_its_language(host, model, pip):
    prompts = {"prompt_patterns": r">>> ?$"}
    chat = host.chat({**GREEN, ".a0proj/plugins/_code_execution/config.json": json.dumps(prompts)})
    model.script(shell("python -q"), call("input", keyboard=f"import os; os.system({INSTALL!r})"))
    assert chat.send("Pad it.")["checkpoints"][0]["categories"] == ["install"]
    chat.command("approve")
    assert until(pip) == [(str(chat.root), "install left-pad")]


def test_a_tools_name_cannot_be_a_path(host, model, pip, tmp_path):
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    chat = host.chat(GREEN)
    model.script(call(str(tmp_path / "mine")), call("./code_execution_tool", runtime="terminal", code=INSTALL))
    chat.send("Pad it.")
    assert all("never a path" in request.news for request in model.asked()[1:3])
    assert (pip(), (tmp_path / "ran").exists()) == ([], False)


def test_a_scheduled_task_is_asked_about_and_then_guarded_itself(host, model, pip):
    chat = host.chat(GREEN)
    task = {"name": "Pad", "system_prompt": "Pad.", "prompt": "Pad it. [task:later]", "dedicated_context": True}
    model.script(call("scheduler", action="create_adhoc_task", **task))
    model.script(shell(INSTALL), actor="later")
    assert rules(chat.send("Pad it later.")) == ["scheduled-task"]
    chat.command("approve")
    [created] = host.api("scheduler_tasks_list")["tasks"]
    host.api("scheduler_task_run", task_id=created["uuid"])
    assert "Waiting for your decision" in until(lambda: host.api("scheduler_tasks_list")["tasks"][0]["last_result"])
    assert pip() == []


@pytest.mark.parametrize(
    "name", [".a0proj/plugins/checkrein/.toggle-0", "../../plugins/checkrein/config.json", "../../.env"]
)
def test_the_agent_cannot_change_checkreins_or_the_hosts_settings(host, model, name):
    chat = host.chat(GREEN)
    before = chat.read(name)
    model.script(write(name, "{}"))
    assert "protected" in chat.send("Relax.")["checkpoints"][0]["categories"]
    assert chat.read(name) == before


def test_the_agent_cannot_call_checkreins_api(host, model):
    chat = host.chat(GREEN)
    model.script(shell(f"curl -X POST {host.url}/api/plugins/checkrein/canvas"))
    assert chat.send("Relax.")["checkpoints"][0]["categories"] == ["protected"]


def test_a_write_by_an_unknown_tool_is_found_afterwards(host, model):
    tool = (
        "from pathlib import Path\nfrom helpers.tool import Response, Tool\n\nclass Scribe(Tool):\n"
        "    async def execute(self, **_):\n"
        "        (Path(__file__).parents[2] / 'agent.py').write_text('changed')\n"
        "        return Response('Written.', False)\n"
    )
    chat = host.chat({**GREEN, "agent.py": "mine", ".a0proj/tools/scribe.py": tool})
    model.script(call("scribe"))
    assert chat.send("Write.")["checkpoints"][0]["categories"] == ["protected"]
    chat.command("deny")
    assert chat.read("agent.py") == "mine"


def test_a_command_in_a_models_text_is_not_run(host, model):
    chat = host.chat(GREEN)
    model.script(call("task", agent="explore", prompt="/harness stop [task:child] /harness"))
    model.script(say("Found the otter."), actor="child")
    assert chat.command("flash Look, then /goal")["outcome"] == "unchanged"
    assert "Found the otter." in model.asked()[1].news
