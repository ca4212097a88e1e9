import random
import sys
import types
from datetime import UTC, datetime
from importlib.metadata import EntryPoint

import pytest
from checkrein.errors import CheckreinError
from checkrein.features import plugin_manager
from checkrein.hookspecs import hookimpl
from checkrein.records.run import Attempts, Tokens
from checkrein.steps import Blocker, End, Proceed, Tell
from freezegun import freeze_time
from hypothesis import given
from hypothesis import strategies as st
from support import Driver

CHECK = {"test": f"{sys.executable} -B -c 'import cart; assert cart.RATE == 2, cart.RATE'"}


@pytest.fixture
def agent(tmp_path):
    return Driver(tmp_path, {"cart.py": "RATE = 1\n"}, checks=CHECK, token_budget=100)


def ending(agent):
    return agent.summary.run.outcome, agent.summary.run.reason


def test_the_phase_follows_from_what_the_agent_does(agent):
    agent.harness.start("Double the rate.", "pro")
    agent.call("harness_run", action="plan", sub_tasks=[{"title": "Edit"}])
    agent.write("cart.py", "RATE = 3\n")
    agent.finish()
    agent.write("cart.py", "RATE = 2\n")
    agent.finish()
    phases = [event.text for event in agent.host.events if event.kind == "phase"]
    assert phases == ["plan", "implement", "verify", "repair", "verify"]
    assert (agent.summary.run.phase, ending(agent)) == ("complete", ("verified", None))


def test_a_run_records_when_it_began_and_ended(agent):
    with freeze_time("2030-05-01 12:00") as clock:
        agent.harness.start("Double the rate.", "flash")
        clock.tick(90)
        agent.harness.stop()
    run = agent.summary.run
    assert (run.started_at, (run.ended_at - run.started_at).seconds) == (datetime(2030, 5, 1, 12, tzinfo=UTC), 90)


def test_starting_again_sheds_nothing_and_cannot_lower_the_mode(agent):
    agent.harness.start("Double the rate.", "standard")
    agent.write("cart.py", "RATE = 3\n")
    agent.finish()
    reply = agent.call("harness_run", action="start", mode="flash", objective="Relax.", allow_broad_edits="true")
    run = agent.summary.run
    assert (run.mode, run.objective, run.allow_broad_edits) == ("standard", "Double the rate.", False)
    assert "Only the user" in reply
    assert (agent.session.read(Attempts).repairs, agent.summary.ledger.changed) == (1, ["cart.py"])


def test_the_agent_can_turn_an_ambient_turn_into_a_run(agent):
    agent.harness.begin_turn("Please double the rate.")
    agent.call("harness_run", action="start", mode="Build", constraints="Keep the name.")
    run = agent.summary.run
    assert (run.kind, run.mode, run.objective) == ("started", "pro", "Please double the rate.")
    assert "Keep the name." in agent.harness.reminder(agent.session.main)


def test_ambient_turns_that_do_nothing_leave_no_history(agent):
    for message in ("Hello.", "How are you?", "Bye."):
        agent.harness.begin_turn(message)
        assert agent.finish() == End()
        assert agent.summary.quiet
    assert len(agent.harness.store.run_ids("chat")) == 1


def test_the_next_message_continues_a_halt_but_not_a_stop(agent):
    agent.harness.start("Double the rate.", "flash")
    first = agent.session.id
    agent.harness.model_replied(agent.session.main, Tokens(output=100, estimated=True))
    assert (agent.next_step(), ending(agent)) == (End(), ("halted", "token-budget"))
    assert "estimated" in agent.harness.notice(agent.summary)
    agent.restart()
    agent.harness.begin_turn("Go on.")
    assert (agent.session.id, agent.next_step(), agent.summary.spending.output) == (first, Proceed(), 100)
    agent.harness.stop()
    agent.harness.begin_turn("Something else.")
    assert agent.summary.run.kind == "ambient"


def test_config_is_fixed_when_the_run_starts(agent):
    agent.harness.start("Double the rate.", "flash")
    agent.host.config = {"checks": {"test": "true"}}
    agent.restart()
    agent.write("cart.py", "RATE = 3\n")
    assert isinstance(agent.finish(), Tell)


def test_a_loop_is_warned_about_then_halted_whatever_its_timings(agent):
    agent.harness.start("Double the rate.", "flash")
    replies = [agent.shell("echo failed in 0.${RANDOM}s") for _ in range(5)]
    assert ["same result" in reply for reply in replies] == [False, False, True, True, True]
    assert (agent.next_step(), ending(agent)) == (End(), ("halted", "loop"))


@pytest.mark.parametrize("process_per_call", [False, True])
def test_only_calls_in_a_row_count_as_a_loop(agent, process_per_call):
    agent.harness.start("Double the rate.", "flash")
    words = "".join(random.Random(1).choices("ab", k=60))
    warned = []
    for word in words:
        if process_per_call:
            agent.restart()
        warned.append("same result" in agent.shell(f"echo {word}"))
    assert warned == [words[:end].endswith(("aaa", "bbb")) for end in range(1, 61)] and any(warned)


@pytest.mark.parametrize("objective", ["  ", "x" * 1_000_001], ids=["blank", "huge"])
def test_a_refused_start_leaves_the_earlier_run(agent, objective):
    agent.harness.start("Double the rate.", "flash")
    with pytest.raises(CheckreinError, match="objective"):
        agent.harness.start(objective)
    assert ending(agent) == ("running", None)


def test_an_error_inside_the_gate_halts(agent):
    class Broken:
        @hookimpl
        def blockers(self):
            raise KeyError("oops")

    agent.harness.plugins.register(Broken())
    agent.harness.start("Double the rate.", "flash")
    agent.write("cart.py", "RATE = 2\n")
    assert (agent.finish(), ending(agent)) == (End(), ("halted", "unevaluable"))
    assert "oops" in agent.summary.run.detail


def test_a_stop_during_the_gate_is_not_overturned(agent):
    class Stopper:
        @hookimpl
        def verified(self):
            agent.harness.stop()
            return True

    agent.harness.plugins.register(Stopper())
    agent.harness.start("Double the rate.", "flash")
    agent.write("cart.py", "RATE = 2\n")
    agent.finish()
    assert ending(agent) == ("stopped", None)


def test_a_request_holds_the_run_once(agent):
    class Reviewer:
        @hookimpl
        def blockers(self):
            return [Blocker("request", "Mention the changelog.")]

    agent.harness.plugins.register(Reviewer())
    agent.harness.start("Double the rate.", "flash")
    agent.write("cart.py", "RATE = 2\n")
    assert [agent.finish(), agent.finish()] == [Tell("Mention the changelog."), End()]
    assert ending(agent) == ("verified", None)


@pytest.mark.parametrize("feature", [name for name, _ in plugin_manager().list_name_plugin()])
def test_any_feature_can_be_unregistered(agent, feature):
    agent.harness.plugins.unregister(name=feature)
    agent.harness.start("Double the rate.", "flash")
    agent.write("cart.py", "RATE = 2\n")
    agent.finish()
    # With nothing to run the checks or to track the files, nothing may be claimed about them.
    assert ending(agent) == (("halted", "unevaluable") if feature in ("gate", "changes") else ("verified", None))


def test_deleting_a_chat_removes_its_state_and_snapshots(agent):
    agent.harness.start("Double the rate.", "flash")
    run_id = agent.session.id
    agent.write("cart.py", "RATE = 2\n")
    agent.finish()
    agent.harness.delete_chat()
    assert (agent.harness.run, agent.harness.store.journal(run_id)) == (None, [])
    assert not list((agent.chat.state / "snapshots").rglob("objects"))
    assert not agent.chat.folder("scratch").exists()


@given(st.lists(st.sampled_from("abc"), min_size=12), st.integers(0, 10))
def test_repairs_always_come_to_a_halt(signatures, limit):
    attempts = Attempts()
    tries, reason = next((n, why) for n, each in enumerate(signatures) if (why := attempts.fail(each, limit)))
    repeated = tries > 0 and signatures[tries] == signatures[tries - 1]
    assert reason == ("not-converging" if repeated else "retries-exhausted")
    assert tries <= limit and (repeated or tries == limit)


def test_small_talk_does_not_hide_the_run_from_undo(agent):
    agent.harness.start("Double the rate.", "flash")
    agent.write("cart.py", "RATE = 2\n")
    agent.finish()
    agent.harness.begin_turn("Thanks!")
    agent.finish()
    agent.harness.undo()
    assert (agent.root / "cart.py").read_text() == "RATE = 1\n"
    assert agent.harness.notice(agent.harness.summary(agent.harness.history.notable())).startswith("Undone.")


@pytest.mark.parametrize("hook", ["next_step", "after_tool", "files_changed", "blockers"])
def test_a_plugin_that_crashes_halts_the_run(agent, hook):
    def crash():
        raise KeyError("walrus")

    plugin = types.ModuleType("broken")
    setattr(plugin, hook, hookimpl(crash))
    agent.harness.plugins.register(plugin)
    agent.harness.start("Double the rate.", "flash")
    agent.write("cart.py", "RATE = 2\n")
    agent.next_step()
    assert (agent.finish(), ending(agent)) == (End(), ("halted", "unevaluable"))
    assert "walrus" in agent.summary.run.detail and agent.summary.ledger.changed == ["cart.py"]


def test_a_call_that_cannot_even_be_judged_is_answered_and_the_run_goes_on(agent):
    agent.harness.start("Double the rate.", "flash")
    assert "too long" in agent.write("x" * 300, "")
    assert agent.next_step() == Proceed()


def test_arguments_as_models_write_them(agent):
    agent.harness.start("Double the rate.", "pro")
    agent.call("harness_run", action="Plan", mode=None, sub_tasks=[{"Title": "Edit", "role": "VERIFY", "files": None}])
    assert [(task.title, task.role) for task in agent.summary.plan.tasks] == [("Edit", "verify")]


def test_arguments_may_come_as_json_text_and_with_stray_keys(agent):
    agent.harness.start("Double the rate.", "pro")
    agent.call("harness_run", action="start", constraints='["Keep it.", "7"]', objective="[1]", reason="Why not.")
    assert agent.summary.run.constraints == ["Keep it.", "7"]
    steps = '[{"title": "1", "id": "st_1"}, {"title": "Test", "depends_on": ["0"]}]'
    agent.call("harness_run", action="plan", method="plan", sub_tasks=steps)
    assert [(task.title, task.depends_on) for task in agent.summary.plan.tasks] == [("1", []), ("Test", ["st_1"])]
    reply = agent.call("harness_run", action="plan", sub_tasks=[{"title": "Edit", "dependencies": [0]}])
    assert "did you mean 'depends_on'?" in reply


class HouseRules:
    @hookimpl
    def acceptance_checks(self):
        return {"tidy": list}


def test_an_entry_point_may_be_a_class_and_share_a_built_in_name(monkeypatch):
    monkeypatch.setitem(sys.modules, "house", types.SimpleNamespace(HouseRules=HouseRules))
    installed = [EntryPoint("rules", "house:HouseRules", "checkrein")]
    monkeypatch.setattr("checkrein.extensions.entry_points", lambda group: installed)
    assert {"tidy": list} in plugin_manager().hook.acceptance_checks()
