"""Gates, repairs, handoffs and halts."""

import pytest
from checkrein.steps import Proceed, Tell


def judged(stage, on_failure=None, **acceptance):
    return {"agent": stage, "on_failure": on_failure, "acceptance": {"check": "judged", **acceptance}}


@pytest.mark.parametrize(
    ("verdicts", "options", "reason"),
    [
        (["a", "a"], {}, "not-converging"),
        (["a", "b", "c"], {}, "retries-exhausted"),
        (["unknown"], {}, "unevaluable"),
        (["pass"], {"max_hops": 0}, "hop-budget"),
    ],
)
def test_each_halt_is_continued_at_the_right_place_in_a_new_process(crew, verdicts, options, reason):
    team = crew(judged("implement"), "review", **options)
    team.judge.stage += verdicts
    for _ in verdicts:
        team.finish()
    assert (team.run.reason, team.run.stages) == (reason, ["implement"])
    assert f"harness-halt: {reason}" in team.harness.notice(team.summary)

    team.restart()
    team.harness.begin_turn("Go on.")
    if reason != "hop-budget":
        team.judge.stage.append(verdicts[-1].replace("unknown", "a"))
        assert "repair 1 of 2" in team.finish().message
        team.finish()
    assert (team.run.agent, team.summary.chain.hops) == ("review", 1)
    team.finish()
    assert team.run.outcome == "unchanged"


def test_the_reminder_keeps_each_stages_words_and_files(crew):
    team = crew("debug", judged("implement", agent="debug"), "review")
    team.write("test_cart.py", "")
    team.finish("The cause is the sign.")
    team.write("cart.py", "new\n")
    team.judge.stage.append("Off by one.")
    team.finish("Flipped the sign.")
    assert "Off by one." in team.reminder
    team.finish("Mended the bound.")

    stages = team.summary.chain.stages
    assert [stage.changed for stage in stages] == [["test_cart.py"], ["cart.py"], []]
    assert "debug (done) → implement (done) → review (active)" in team.reminder
    assert all(words in team.reminder for words in ("The cause is the sign.", "Flipped the sign.", "Mended the bound."))
    assert "Off by one." not in team.reminder


def test_the_system_prompt_stays_the_same_through_a_stage(crew):
    team = crew(judged("implement"), "review")
    first = team.harness.instructions(team.session.main)
    team.write("cart.py", "new\n")
    team.judge.stage.append("a")
    team.finish()
    assert team.harness.instructions(team.session.main) == first
    team.finish()
    assert "You are review." in team.harness.instructions(team.session.main)


def test_a_repairer_that_cannot_edit_is_told_whom_to_hand_the_fix_to(crew):
    team = crew("plan", judged("implement", on_failure="plan", max_retries=1), "review")
    team.judge.stage.append("a")
    team.finish()
    assert "agent_handoff to implement" in team.finish().message
    team.hand_off("implement")
    team.finish()
    assert team.run.stages == ["plan", "implement", "plan", "implement", "review"]


def test_the_check_is_judged_when_its_repairer_finishes_even_one_that_cannot_edit(crew):
    team = crew("plan", judged("implement", on_failure="plan"), "review")
    team.judge.stage += ["a", "a"]
    for _ in range(3):
        team.finish()
    assert (team.run.reason, team.run.stages) == ("not-converging", ["plan", "implement", "plan"])


@pytest.mark.parametrize(
    ("chain", "repairer"), [(["debug", "implement", "review"], "implement"), (["plan", "review"], "review")]
)
def test_the_final_gates_repairs_go_to_the_last_stage_that_can_edit(crew, chain, repairer):
    team = crew(*chain)
    team.judge.final.append("a")
    for _ in chain:
        team.finish()
    assert (team.run.agent, team.summary.chain.hops) == (repairer, len(chain) - 1)
    team.finish()
    assert team.run.outcome == "unchanged"


def test_the_final_gates_repairs_do_not_stay_with_a_repairer_that_cannot_edit(crew):
    team = crew(judged("implement", agent="review"))
    team.judge.stage.append("a")
    team.judge.final.append("b")
    team.finish()
    team.finish()
    assert team.run.stages == ["implement", "review", "implement"]


@pytest.mark.parametrize(("edits", "asked"), [(False, 1), (True, 2)])
def test_a_check_runs_again_at_the_end_only_if_the_files_have_changed(crew, edits, asked):
    team = crew(judged("implement"), "test", checks={"test": "true"}, mode="flash")
    team.write("cart.py", "new\n")
    team.finish()
    team.write("cart.py", "newer\n" if edits else "new\n")
    team.finish()
    assert (team.run.outcome, team.judge.asked) == ("verified", asked)


def test_with_no_chain_repairs_go_back_to_an_agent_that_can_edit(crew):
    team = crew()
    team.hand_off("review")
    team.judge.final.append("a")
    team.finish()
    assert team.run.stages == ["build", "review", "build"]


def test_handoffs_with_no_chain_spend_the_budget(crew):
    team = crew()
    for agent in ("debug", "test", "debug", "test", "review"):
        team.hand_off(agent, f"For {agent}.")
    assert (team.run.reason, team.run.agent) == ("hop-budget", "test")
    assert "harness-halt" in team.harness.notice(team.summary)
    team.harness.begin_turn("Go on.")
    assert (team.run.agent, "For review." in team.reminder) == ("review", True)


@pytest.mark.parametrize("target", ["review", "build", "plan", "explore", "nobody"])
def test_a_handoff_cannot_skip_a_stage_or_leave_the_chain(crew, target):
    team = crew("plan", "implement", "review")
    result, step = team.hand_off(target)
    assert "You can to: implement." in result
    assert (step, team.run.stages, team.summary.chain.hops) == (Proceed(), ["plan"], 0)


def test_handing_back_owes_the_later_stages_and_their_gates_again(crew):
    team = crew(judged("implement"), {"agent": "review", "on_failure": "implement"})
    team.finish()
    team.hand_off("implement", "The rounding is wrong.")
    assert "The rounding is wrong." in team.reminder
    team.finish()
    assert (team.judge.asked, team.run.stages) == (2, ["implement", "review", "implement", "review"])


def test_calls_after_a_handoff_in_the_same_reply_do_not_run(crew):
    team = crew("plan", "implement")
    team.call("agent_handoff", agent="implement", brief="Change the sign.")
    assert "after a handoff" in team.shell("echo new > cart.py")
    assert "after a handoff" in team.call("agent_handoff", agent="implement")
    assert "after a handoff" in team.call("harness_run", action="verification", command="cat cart.py")
    assert "after a handoff" in team.shell("cat cart.py")
    team.restart()
    assert isinstance(team.next_step(), Tell)
    assert (team.cart, team.run.agent) == ("old\n", "implement")
    assert team.summary.chain.stages[0].summary == "Change the sign."


def test_a_chain_stands_in_for_the_plan_of_pro(crew):
    team = crew("implement", mode="pro")
    team.write("cart.py", "new\n")
    assert team.cart == "new\n"


def test_a_check_that_crashes_halts_the_run(crew):
    team = crew(judged("implement"), "review")
    team.judge.stage = "not a list"
    team.finish()
    assert (team.run.reason, team.run.stages) == ("unevaluable", ["implement"])
