"""The graph as the main agent meets it: planning, waiting, failures, adopting and planning again."""

import pytest
from checkrein.steps import Proceed, Tell
from workers.crew import Pause, crash, task, write


@pytest.mark.parametrize(
    ("tasks", "cause"),
    [
        ([], "1 to 100"),
        ([task(str(number)) for number in range(101)], "1 to 100"),
        ([task("a", after=[0])], "cycle"),
        ([task("a", after=[1]), task("b", after=[0])], "cycle"),
        ([task("a", after=[1])], "index 1"),
        ([task("a", after=[-1])], "index -1"),
        ([task("a", role="boss")], "boss"),
        ([task("a"), task("b", ["../x"])], "outside the project"),
    ],
)
def test_a_bad_plan_is_refused_whole_with_its_cause(ultra, tasks, cause):
    run = ultra()
    assert cause in run.plan(*tasks)
    assert run.tasks == {}


@pytest.mark.parametrize("action", ["collect", "dispatch", "adopt", "task"])
def test_nothing_stands_in_for_the_graph(ultra, action):
    run = ultra()
    assert "no tasks yet" in run.act(action, task_title="a", summary="b")
    assert "before a plan" in run.write("a.txt", "a")


def test_a_checklist_does_not_become_a_graph(ultra):
    run = ultra()
    run.harness.start("Improve the shop.", "pro")
    run.plan(task("a"))
    run.act("start", mode="ultra")
    assert (run.next_step(), run.tasks, run.host.actors) == (Proceed(), {}, {})


def test_a_worker_hears_only_what_is_its_business(ultra):
    run = ultra()
    run.script(look=["The key is hunter2, in vault.py."])
    run.plan(
        task("look", role="research", description="Find the key."),
        task("other", role="research", description="Count sheep."),
        task("use", ["src/"], after=[0], description="Use it."),
    )
    news = run.collect()
    prompt = run.host.prompts["use"]
    assert all(part in prompt for part in ("Improve the shop.", "Keep the API.", "Use it.", "***, in vault.py", "src"))
    assert not any(part in prompt + news for part in ("sheep", "Find the key", "hunter2"))


def test_finishing_waits_and_tells_each_result_once(ultra):
    run = ultra()
    run.plan(task("a", role="research"), task("b", role="research", after=[0]))
    step = run.finish()
    assert isinstance(step, Tell) and "Did a." in step.message and "Did b." in step.message
    run.finish()
    assert run.summary.run.outcome == "unchanged"


def test_collect_repeats_the_results_when_there_is_nothing_else(ultra):
    run = ultra()
    run.script(a=["x" * 100_000])
    run.plan(task("a", role="research"))
    news = run.collect()
    assert run.collect() == news and 4000 < len(news) < 5000


def test_a_failure_wakes_the_main_agent_while_others_work(ultra):
    run = ultra()
    run.script(bad=[crash], slow=[Pause()])
    run.plan(task("bad"), task("slow"), task("next", after=[0]), task("last", after=[2]))
    assert "The model could not be used." in run.collect()
    assert run.states == {"bad": "failed", "slow": "running", "next": "skipped", "last": "skipped"}


@pytest.mark.parametrize("ending", [crash, "FAILED: there is no such module.", "**FAILED** for want of a key."])
def test_a_failed_workers_changes_are_kept_aside(ultra, ending):
    run = ultra()
    run.script(a=[write("a.txt", "half done\n"), ending])
    run.plan(task("a"))
    news = run.collect()
    [patch] = run.chat.folder("scratch").glob("*.patch")
    assert (run.states, run.read("a.txt")) == ({"a": "failed"}, None)
    assert "+half done" in patch.read_text() and str(patch) in news


def test_a_failed_task_fails_the_gate(ultra):
    run = ultra()
    run.script(a=[crash])
    run.plan(task("a"))
    run.collect()
    assert "adopt" in run.finish().message
    run.finish()
    assert run.summary.run.reason == "not-converging"


def test_a_worker_has_a_time_limit(ultra):
    run = ultra(worker_timeout=0.2)
    run.script(a=[Pause()])
    run.plan(task("a"))
    assert "worker_timeout is 0.2 s" in run.collect()
    assert run.states == {"a": "failed"}


def test_adopting_lets_dependants_go_on(ultra):
    run = ultra()
    run.script(a=[crash])
    run.plan(task("a"), task("b", after=[0]))
    run.collect()
    assert "needs a summary" in run.act("adopt", sub_task_id="st_1", summary=" ")
    assert "st_1, st_2" in run.act("adopt", sub_task_id="st_9", summary="I did it.")
    run.act("adopt", sub_task_id="ST_1", summary="I did it.", result_files="a.txt")
    run.collect()
    assert run.states == {"a": "adopted", "b": "done"}
    assert "I did it.\nFiles: a.txt" in run.host.prompts["b"]
    assert "done already" in run.act("adopt", sub_task_id="st_2", summary="Me too.")


def test_adopting_a_running_task_stops_its_worker(ultra, copies):
    run = ultra()
    run.script(a=[write("a.txt", "worker\n"), pause := Pause()])
    run.plan(task("a"))
    pause.reached()
    run.act("adopt", sub_task_id="a", summary="Not needed.")
    run.session.wait_until(lambda: not any(copies.iterdir()))
    assert (run.states, run.read("a.txt")) == ({"a": "adopted"}, None)


def test_a_new_plan_replaces_a_failure_and_dependants_follow(ultra):
    run = ultra()
    run.script(a=[crash])
    run.plan(task("a"), task("b", after=[0]))
    run.collect()
    assert "replace st_1" in run.plan(task("a, another way"))
    run.collect()
    assert run.states == {"b": "done", "a, another way": "done"}
    assert "Did a, another way." in run.host.prompts["b"]
    assert [old.title for old in run.summary.plan.replaced] == ["a"]


def test_the_same_plan_again_runs_only_what_failed(ultra):
    run = ultra()
    tasks = task("first"), task("second", after=[0]), task("third", after=[1])
    run.script(second=[crash])
    run.plan(*tasks)
    run.collect()
    run.script(second=[])
    run.plan(*tasks)
    run.collect()
    assert [(one.id, one.status) for one in run.tasks.values()] == [
        ("st_1", "done"),
        ("st_5", "done"),
        ("st_6", "done"),
    ]
    assert "do not run twice" in run.plan(*tasks)


def test_a_new_plan_does_not_bury_a_failure_that_nobody_heard_of(ultra):
    run = ultra()
    run.script(a=[crash])
    run.plan(task("a"))
    run.until(a="failed")
    run.plan(task("b"))
    assert run.states["a"] == "failed"


def test_the_task_limit_holds_across_plans(ultra):
    run = ultra()
    run.script(first=[Pause()])
    run.plan(task("first"), *(task(str(number), after=[0]) for number in range(99)))
    assert "at most 100" in run.plan(task("more"))
    assert len(run.harness.reminder(run.session.main)) < 1000


def test_without_the_registry_nothing_hangs(ultra):
    run = ultra()
    run.harness.plugins.unregister(name="workers")
    assert "not registered" in run.plan(task("a"))
    assert "not registered" in run.collect()
