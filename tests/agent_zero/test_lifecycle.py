"""`/harness`, and what the host does to a chat under way: stop, nudge, reset, delete, reload and restart."""

import shutil
import threading

import pytest
from agent_zero.rig import PACKAGE, Chat, alive, until
from sample import BUGGY, FIXED, GREEN, RED, wrong
from scripted_model import Reply, call, collect, plan, say, shell, task, write

pytestmark = pytest.mark.agent_zero

RELOAD = "from helpers import plugins; plugins.after_plugin_change(['another'], python_change=True)"


@pytest.fixture
def stuck():
    """A reply that the model never finishes."""
    over = threading.Event()
    yield Reply(text="Late.", before=over.wait)
    over.set()


def test_status_report_and_undo_leave_their_output_in_the_chat(host, model):
    chat = host.chat(RED)
    model.script(write("cart.py", FIXED))
    chat.command("flash Fix <img src=x onerror=alert(1)> it.")
    chat.send("Thanks.")
    chat.command("status")
    assert chat.last.startswith("Verified")
    chat.command("report")
    assert (chat.log[-1]["type"], "cart.py" in chat.last) == ("hint", True)
    chat.command("undo")
    assert chat.read("cart.py") == BUGGY
    chat.command("undo --redo")
    assert chat.read("cart.py") == FIXED
    assert "Verified" in (host.root / "usr/chats" / chat.id / "chat.json").read_text()


def test_old_failures_can_be_accepted(host, model):
    chat = host.chat(RED)
    model.script(write("notes.py", "NOTE = 1\n"))
    assert chat.command("standard Add a note.")["outcome"] == "halted"
    chat.command("accept")
    assert chat.command("continue")["outcome"] == "verified"


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("", "/harness undo"),
        ("ulrta Fix it.", "Did you mean `/harness ultra`?"),
        ("pro", "needs an objective"),
        ("chain nope Fix it.", "nope"),
        ("status", "no run"),
        ("stop", "Nothing is running"),
        ("undo everything", "is not a command"),
    ],
)
def test_a_command_that_cannot_be_done_says_why(host, model, text, answer):
    chat = host.chat(GREEN)
    assert not chat.command(text)
    assert answer in chat.last
    assert model.requests == []


def test_commands_work_as_messages_and_during_a_run(host, model, sleeper):
    chat = host.chat(GREEN)
    model.script(shell("sleeper"))
    chat.send("/harness flash Wait.", wait=False)
    pid = sleeper()
    chat.command("pro", wait=False)
    chat.send("/harness status", wait=False)
    until(lambda: chat.last.startswith("Running in Flash"))
    assert chat.command("stop")["outcome"] == "stopped"
    assert chat.last.startswith("Stopped")
    until(lambda: not alive(pid))
    assert len(model.requests) == 1


def test_a_command_sent_as_a_message_is_answered_when_its_work_is_done(host, model, pip):
    chat = host.chat(RED)
    model.script(shell("pip install left-pad"), write("cart.py", FIXED), say("Mended."))
    assert "pip install left-pad" in chat.ask("/harness flash Fix it.")
    answer = chat.ask("/harness approve")
    assert (answer.startswith("Mended."), "Verified" in answer, len(pip())) == (True, True, 1)
    assert chat.ask("/harness status").startswith("Verified")
    assert chat.ask("/harness stop") == "Nothing is running now."
    assert "is not a command" in chat.ask("/harness turbo Fix it.")
    chat.settled()
    assert len(model.requests) == 3


def test_a_command_sent_to_a_busy_agent_is_answered_at_once(host, model, stuck):
    chat = host.chat(GREEN)
    model.script(stuck)
    chat.command("flash Wait.", wait=False)
    until(lambda: model.requests)
    assert chat.ask("status /harness").startswith("Running in Flash")
    assert chat.ask("/harness stop").startswith("Stopped")


def test_no_run_starts_where_checkrein_is_switched_off(host, model):
    chat = host.chat({**GREEN, ".a0proj/plugins/checkrein/.toggle-0": ""})
    host.run(RELOAD)
    chat.command("flash Fix it.")
    assert ("switched off" in chat.last, model.requests) == (True, [])


def test_switching_checkrein_off_ends_its_workers_and_passes_nothing(host, model, sleeper):
    chat = host.chat(GREEN)
    model.script(plan(task("slow", ["a.txt"])), collect())
    model.script(shell("sleeper"), actor="slow")
    chat.command("ultra Wait.", wait=False)
    pid = sleeper()
    chat.write({".a0proj/plugins/checkrein/.toggle-0": ""})
    host.run(RELOAD)
    assert (chat.settled()["outcome"], alive(pid)) == ("stopped", False)
    assert chat.last.startswith("Stopped")


def test_stop_ends_a_parallel_job(host, model, sleeper):
    chat = host.chat(GREEN)
    job = {"tool_name": "code_execution_tool", "tool_args": {"runtime": "terminal", "code": "sleeper"}}
    model.script(call("parallel", tool_calls=[job]))
    chat.command("flash Wait.", wait=False)
    pid = sleeper()
    chat.command("stop")
    until(lambda: not alive(pid), 10)


def outlive_the_turn(model, *replies):
    """Scripts a background subordinate, whose first reply waits for the event that this returns."""
    go = threading.Event()
    job = {"tool_name": "call_subordinate", "tool_args": {"message": "Go. [task:sub]"}}
    model.script(call("parallel", tool_calls=[job], wait=False), say(before=lambda: until(lambda: model.asked("sub"))))
    replies[0].before = go.wait
    model.script(*replies, actor="sub")
    return go


def job_of(chat):
    [job] = chat.run("result = [vars(job) for job in context.get_data('_parallel_jobs').values()]")
    return job


def test_a_background_subordinate_outlives_an_ambient_turn_and_stays_guarded(host, model, pip):
    chat = host.chat(GREEN)
    go = outlive_the_turn(model, write("notes.md", "Found."), shell("pip install left-pad"))
    chat.send("Look into it.")
    go.set()
    until(lambda: job_of(chat)["result"])
    assert (chat.read("notes.md"), pip()) == ("Found.", [])
    Chat(host, job_of(chat)["worker_context_id"], chat.root).command("approve")
    assert len(pip()) == 1


def test_a_background_subordinate_does_not_outlive_a_started_run(host, model):
    chat = host.chat(GREEN)
    go = outlive_the_turn(model, write("cart.py", wrong(2)))
    chat.command("flash Look into it.")
    go.set()
    until(lambda: job_of(chat)["result"])
    assert chat.read("cart.py") == BUGGY


def test_stop_ends_a_check(host, model, sleeper):
    chat = host.chat(RED, checks={"test": "sleeper"})
    model.script(write("cart.py", FIXED))
    chat.command("flash Fix it.", wait=False)
    pid = sleeper()
    assert chat.command("stop")["outcome"] == "stopped"
    until(lambda: not alive(pid))


def test_a_new_run_replaces_the_one_under_way(host, model, stuck):
    chat = host.chat(RED)
    model.script(stuck, write("cart.py", FIXED))
    chat.command("pro Wait.", wait=False)
    until(lambda: model.requests)
    result = chat.command("flash Fix it.")
    assert (result["outcome"], result["objective"]) == ("verified", "Fix it.")


def test_a_nudge_goes_on_with_the_same_run(host, model, stuck):
    chat = host.chat(RED)
    model.script(write("cart.py", FIXED), stuck)
    chat.command("flash Fix it.", wait=False)
    until(lambda: len(model.requests) == 2)
    host.api("nudge", ctxid=chat.id)
    result = chat.settled()
    assert (result["outcome"], result["objective"]) == ("verified", "Fix it.")


def test_after_a_reset_nothing_can_be_approved(host, model, pip):
    chat = host.chat(GREEN)
    model.script(shell("pip install left-pad"))
    chat.command("flash Pad it.")
    host.api("chat_reset", context=chat.id)
    assert chat.command("approve")["outcome"] == "stopped"
    assert (chat.send("Hi.")["objective"], pip()) == ("Hi.", [])


def test_switched_on_for_one_project_only_it_guards_and_says_how_to_get_its_commands(host, model, pip):
    chat = host.chat({**GREEN, ".a0proj/plugins/checkrein/.toggle-1": ""})
    model.script(shell("pip install left-pad"))
    host.api("plugins", action="toggle_plugin", plugin_name="checkrein", enabled=False)
    try:
        assert (chat.send("Pad it.")["outcome"], pip()) == ("waiting", [])
        assert "switch it on globally" in chat.text
    finally:
        host.api("plugins", action="toggle_plugin", plugin_name="checkrein", enabled=True)
    chat.command("approve")
    assert len(pip()) == 1


def test_chats_that_push_at_once_leave_the_pushes_working(host):
    stuck = host.run(
        """
        import importlib, threading, types
        from concurrent.futures import ThreadPoolExecutor
        from helpers.defer import EventLoopThread

        pushing, meeting, result = importlib.import_module(module), threading.Barrier(4), 0
        for _ in range(60):
            chats = [types.SimpleNamespace(id="none", data={}) for _ in range(4)]
            EventLoopThread(pushing.THREAD).terminate()
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(lambda chat: (meeting.wait(), pushing.push(chat)), chats))
            if result := sum(not chat.data[pushing.GATHERING].acquire(timeout=5) for chat in chats):
                break
        """,
        module=f"{PACKAGE}.hosts.agent_zero.web.pushing",
    )
    assert stuck == 0


def test_a_run_does_not_follow_the_chat_into_another_project(host, model, pip):
    chat, other = host.chat(GREEN), host.chat(RED)
    model.script(shell("pip install left-pad"), write("cart.py", FIXED))
    chat.command("flash Pad it.")
    chat.run("from helpers import projects; projects.activate_project(id, name)", name=other.root.name)
    chat.command("approve")
    assert "Choose that project" in chat.last
    assert chat.send("Fix it.")["changed"] == ["cart.py"]
    assert (chat.read("cart.py"), other.read("cart.py"), pip()) == (BUGGY, FIXED, [])


@pytest.mark.parametrize(
    ("text", "outcome", "other_cart"), [("Fix it.", "verified", FIXED), ("/harness flash Fix it.", "stopped", BUGGY)]
)
def test_another_project_chosen_in_mid_turn_ends_a_run_and_moves_an_ambient_turn(
    host, model, text, outcome, other_cart
):
    chat, other = host.chat(GREEN), host.chat(RED)
    late = write("cart.py", wrong(2))
    late.before = (chosen := threading.Event()).wait
    model.script(late, write("cart.py", FIXED))
    chat.send(text, wait=False)
    until(lambda: model.requests)
    chat.run("from helpers import projects; projects.activate_project(id, name)", name=other.root.name)
    chosen.set()
    assert (chat.settled()["outcome"], chat.read("cart.py"), other.read("cart.py")) == (outcome, BUGGY, other_cart)


def test_a_plugin_that_was_only_copied_in_fetches_its_packages(host, model):
    [packages] = (host.plugin / ".dependencies").glob("cpython-*")
    shutil.rmtree(packages)
    host.run(f"import sys; sys.path.remove(folder); {RELOAD}", folder=str(packages))
    model.script(write("cart.py", FIXED))
    assert host.chat(RED).command("flash Fix it.")["outcome"] == "verified"
    assert (packages / "tree_sitter").is_dir()


def test_deleting_a_chat_removes_its_state(host, model):
    chat, other = host.chat(RED), host.chat(GREEN)
    model.script(write("cart.py", FIXED))
    chat.command("flash Fix it.")
    other.command("flash Look.")
    host.api("chat_remove", context=chat.id)
    until(lambda: not other.run("result = supervisor.harness.store.run_ids(gone)", gone=chat.id))
    assert not (host.root / "usr/chats" / chat.id).exists()
    assert other.result["outcome"] == "unchanged"


def test_a_run_outlives_reloads_of_the_plugins_modules(host, model, pip):
    chat = host.chat(RED)
    replies = [shell("pip install left-pad"), write("cart.py", wrong(2)), say(), write("cart.py", FIXED), say()]
    reloaded = threading.Semaphore(0)
    for reply in (first := plan(), *replies):
        reply.before = reloaded.acquire
    model.script(first, *replies)
    chat.command("pro Fix it.", wait=False)
    for number in range(1, 7):
        if number == 3:
            chat.settled()
            chat.command("approve", wait=False)
        until(lambda: len(model.requests) == number)  # noqa: B023
        host.run(RELOAD)
        reloaded.release()
    assert (chat.settled()["outcome"], len(pip())) == ("verified", 1)
    chat.command("undo")
    assert chat.read("cart.py") == BUGGY


def test_a_checkrein_that_cannot_load_says_so_and_lets_no_run_pass(host, model):
    started, idle = host.chat(RED), host.chat(GREEN)
    model.script(write("cart.py", wrong(2)))
    started.command("flash Fix it.")
    asked = len(model.requests)
    host.run(f"import sys; {RELOAD}; pluggy = sys.modules['pluggy']; sys.modules['pluggy'] = None")
    try:
        started.send("Go on.")
        assert ("run cannot go on" in started.last, len(model.requests)) == (True, asked)
        model.script(call("read_file", path=str(idle.root / "cart.py")), say("Read it."))
        idle.send("Read it.")
        assert "Nothing in this turn is guarded" in idle.text
        assert idle.last.startswith("Read it.")
    finally:
        host.run(f"sys.modules['pluggy'] = pluggy; {RELOAD}")
    model.script(write("cart.py", FIXED))
    assert started.send("Go on.")["outcome"] == "verified"


def test_a_restart_loses_nothing(host, model, pip, stuck):
    waiting = host.chat(RED)
    model.script(shell("cd tests"), shell("pip install left-pad"), write("cart.py", FIXED), actor="waiting")
    waiting.command("flash Fix it. [task:waiting]")

    staged = host.chat(GREEN, harness={"ship": {"chain": ["developer"]}}, agent={"developer": {"model": "Efficiency"}})
    model.script(call("read_file", path="cart.py"), stuck, actor="staged")
    staged.command("chain ship Look. [task:staged]", wait=False)

    ultra = host.chat(RED)
    model.script(plan(task("fix", ["cart.py"])), collect())
    model.script(stuck, write("cart.py", FIXED), actor="fix")
    ultra.command("ultra Fix it.", wait=False)
    until(lambda: len(model.asked("staged")) == len(model.asked()) == 2 and model.asked("fix"))

    host.kill()
    [packages] = (host.plugin / ".dependencies").glob("cpython-*")
    packages.rename(packages.with_name("another-container"))
    host.start()
    host.play(model)
    assert host.run(f"import {PACKAGE}.guard, tree_sitter; result = tree_sitter.__file__").startswith(str(packages))

    until(lambda: "The run was interrupted." in staged.last)
    assert staged.run("result = [context.config.profile, context.get_data('chat_model_override')]") == ["agent0", None]
    assert waiting.command("approve")["outcome"] == "verified"
    assert pip() == [(str(waiting.root / "tests"), "install left-pad")]
    assert ultra.send("Go on.")["outcome"] == "verified"


def test_the_hosts_watcher_passes_over_checkreins_state_and_nothing_else(host, model):
    host.chat({}).send("Hello.")
    host.run(
        """
        from helpers import files, watchdog
        heard = []
        watchdog.add_watchdog("test", [files.get_abs_path("usr")], ["*.probe"], debounce=0, handler=heard.extend)
        """
    )
    host.write("usr/checkrein/state.probe", "")
    host.write("usr/checkrein.probe", "")
    heard = until(lambda: host.run("result = heard"))
    host.run("watchdog.remove_watchdog('test')")
    assert {path for path, _ in heard} == {str(host.root / "usr/checkrein.probe")}


def test_news_waits_for_a_turn_that_the_host_does_not_count_as_running(host, model):
    """The scheduler calls the agent's loop itself."""
    chat, thinking = host.chat(GREEN), threading.Event()
    model.script(say(before=lambda: thinking.wait(60)), say())
    chat.run(
        """
        from agent import UserMessage
        from helpers.defer import DeferredTask

        async def scheduled(context=context):
            AgentContext.use(context.id)
            context.agent0.hist_add_user_message(UserMessage("Tidy up."))
            await context.agent0.monologue()

        task = DeferredTask("scheduled").start_task(scheduled)
        """
    )
    until(model.asked)
    second_loop = chat.run(
        "import time; supervisor.turns.wake(UserMessage('Go on.')); time.sleep(0.5); result = bool(context.task)"
    )
    thinking.set()
    chat.settled()
    assert (second_loop, len(model.asked())) == (False, 2)
