"""`tools` and `permission` hold for stages, after a handoff, and for sub-agents."""

import sys

import pytest
from checkrein.actions import Actor
from checkrein.chains.rights import Rights
from checkrein.config import AgentConfig
from checkrein.errors import CheckreinError
from checkrein.steps import Perform, Tell, Wait
from support import StubHost

READ_ONLY = [
    {"permission": {"edit": "deny"}},
    {"tools": ["read", "bash"]},
    {"tools": {"write": False, "edit": False}},
    {"tools": {"*": False, "Bash": True}},
]


def python(code):
    """A write that no reading of the command could foresee."""
    return f"{sys.executable} -m timeit -n 1 -r 1 '{code}'"


def decision(team, command):
    step = team.harness.before_tool(team.session.main, "shell", {"command": command})
    return "allow" if isinstance(step, Perform) else "ask" if team.summary.checkpoints.pending() else "deny"


class Delegating(StubHost):
    def run_agent(self, actor, prompt, cancelled):
        return self.sub_agent(actor)


@pytest.mark.parametrize("reader", READ_ONLY)
def test_an_agent_that_cannot_edit_changes_nothing_by_any_tool(crew, reader):
    team = crew("reader", agent={"reader": reader})
    assert "not available" in team.write("cart.py", "new\n")
    assert "may not make this change" in team.shell("echo new > cart.py")
    assert "may not make this change" in team.shell("pip install --no-index nothing")
    assert "took back" in team.shell(python('open("cart.py", "w"); open("extra.py", "w")'))
    assert "old" in team.shell("cat cart.py 2> /dev/null")
    assert (team.cart, team.summary.ledger.changed, team.summary.checkpoints.all) == ("old\n", [], [])
    assert not (team.root / "extra.py").exists()
    [patch] = team.chat.folder("outputs").glob("*.patch")
    assert "-old" in patch.read_text()


def test_what_is_taken_back_is_kept_with_its_secrets_masked(crew, monkeypatch):
    team = crew("review")
    monkeypatch.setattr(team.harness.host, "mask", lambda text: text.replace("hunter2", "[secret]"))
    team.shell(python('open("cart.py", "w").write("hunter" + "2")'))
    kept = [path.read_text() for path in team.chat.folder("outputs").rglob("*") if path.is_file()]
    assert ["[secret]" in text and "hunter2" not in text for text in kept] == [True, True]


def test_what_a_test_runner_leaves_is_spared(crew):
    team = crew("review")
    assert "took back" not in team.shell(python('open("junit.xml", "w")'))
    assert (team.root / "junit.xml").exists()


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git log", "allow"),
        ("git log -3 | head -1", "allow"),
        ("git status", "ask"),
        ("git log; ls", "ask"),
        ("git log && X=1 'rm' cart.py", "deny"),
        ("git log $(rm cart.py)", "deny"),
        ("git log 'unclosed", "deny"),
        ("head <<E\n`ls`\nE", "deny"),
        ("head <<'E'\n`ls` `ls`\nE", "allow"),
        ("head `git log -1` `ls`", "deny"),
        ("git log | head | head\nls > /dev/null\n", "ask"),
        ("git log\n\\ls", "ask"),
    ],
)
def test_patterns_judge_every_command_and_the_last_match_wins(crew, command, expected):
    rules = {"*": "ask", "git log *": "allow", "head *": "allow", "rm *": "deny"}
    assert decision(crew(agent={"build": {"permission": {"bash": rules}}}), command) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sh -c 'ls; rm cart.py'", "deny"),
        ("sudo env A=1 timeout 5 /bin/rm cart.py", "deny"),
        ("echo cart.py | xargs rm", "deny"),
        ("find . -name cart.py -exec rm {} +", "deny"),
        ("tool=rm; $tool cart.py", "deny"),
        ("""python -c 'import os; os.system("rm cart.py")'""", "deny"),
        ("bash <<E\ncurl example.org\nE", "ask"),
        ("sh -c 'source .env'", "ask"),
        ("sh -c 'curl localhost'", "allow"),
        ("sh -c 'echo rm cart.py'", "allow"),
    ],
)
def test_patterns_hold_however_a_command_is_reached(crew, command, expected):
    rules = {"rm *": "deny", "curl *": "ask", "curl localhost": "allow", "source *": "ask"}
    assert decision(crew(agent={"build": {"permission": {"bash": rules}}}), command) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [("uv run pytest", "allow"), ("uv run rm cart.py", "deny"), ("pytest", "ask"), ("bin/rm cart.py", "allow")],
)
def test_an_allowed_command_may_run_what_no_pattern_names(crew, command, expected):
    rules = {"*": "ask", "uv run *": "allow", "rm *": "deny", "bin/rm *": "allow"}
    assert decision(crew(agent={"build": {"permission": {"bash": rules}}}), command) == expected


def test_patterns_hold_for_what_the_run_adds_to_a_script(crew):
    team = crew(agent={"build": {"permission": {"bash": {"rm *": "deny"}}}})
    (team.root / "package.json").write_text('{"scripts": {"clean": "rm out.txt"}}')
    team.write("clean.sh", "rm cart.py\n")
    assert (decision(team, "sh clean.sh"), decision(team, "npm run clean")) == ("deny", "allow")


def test_a_pattern_is_an_exception_to_a_built_in_rule(crew):
    team = crew(pick="plan", agent={"plan": {"permission": {"edit": {"docs/*": "allow"}}}})
    team.write("docs/plan.md", "Steps.")
    team.write("docs/../cart.py", "new\n")
    assert team.summary.ledger.changed == ["docs/plan.md"]


@pytest.mark.parametrize(("platform", "expected"), [("darwin", "deny"), ("linux", "allow")])
def test_an_edit_pattern_holds_in_any_letter_case_on_macos(monkeypatch, platform, expected):
    rights = Rights((AgentConfig(permission={"edit": {"*": "allow", "Secrets/*": "deny"}}),))
    monkeypatch.setattr("sys.platform", platform)
    assert (rights.to_edit("secrets/a"), rights.to_edit("Secrets/a")) == (expected, "deny")


def test_an_edit_under_ask_waits_and_then_stays(crew):
    team = crew(agent={"build": {"permission": {"edit": "ask"}}})
    team.write("cart.py", "new\n")
    assert (isinstance(team.next_step(), Wait), team.cart) == (True, "old\n")
    team.harness.decide(None, approve=True)
    assert (isinstance(team.next_step(), Tell), team.cart) == (True, "new\n")


def test_a_proposed_check_is_a_command_too(crew):
    team = crew(agent={"build": {"tools": ["read_file"]}})
    assert "may not run" in team.call("harness_run", action="verification", command="python cart.py")


def test_a_handoff_keeps_the_users_restrictions_until_it_is_returned(crew):
    team = crew(agent={"reader": READ_ONLY[0]})
    team.hand_off("reader")
    team.hand_off("implement")
    team.write("cart.py", "new\n")
    assert (team.run.agent, team.cart) == ("implement", "old\n")
    team.hand_off("build")
    team.write("cart.py", "new\n")
    assert team.cart == "new\n"


def test_plan_may_hand_its_plan_to_an_agent_that_edits(crew):
    team = crew(pick="plan")
    team.hand_off("implement")
    team.write("cart.py", "new\n")
    assert team.cart == "new\n"


@pytest.mark.parametrize(
    ("caller", "sub_agent", "cart"),
    [("build", "general", "new\n"), ("build", "explore", "old\n"), ("review", "general", "old\n")],
)
def test_a_sub_agent_has_no_more_rights_than_its_caller(crew, caller, sub_agent, cart):
    team = crew(pick=caller, host=Delegating())
    team.host.sub_agent = lambda actor: team.shell("echo new > cart.py", actor)
    team.call("task", agent=sub_agent, prompt="Mend it.")
    assert team.cart == cart


def test_a_sub_agent_stays_on_its_callers_server_unless_it_names_a_model(crew):
    agents = {"build": {"model": "own", "base_url": "http://localhost/v1"}, "research": {"model": "openai:big"}}
    team = crew(host=Delegating(agent=agents))
    team.host.sub_agent = lambda actor: "{0.model} {0.base_url}".format(team.harness.agent(actor))
    assert team.call("task", agent="explore", prompt="Look.") == "own http://localhost/v1"
    assert team.call("task", agent="research", prompt="Look.") == "openai:big None"


def test_the_main_agent_waits_on_a_sub_agents_checkpoint(crew):
    team = crew(host=Delegating(agent={"general": {"permission": {"bash": "ask"}}}))

    def held(actor):
        team.shell("echo new > cart.py", actor)

    team.host.sub_agent = held
    assert "approval" in team.call("task", agent="general", prompt="Mend it.")
    assert isinstance(team.next_step(), Wait)
    team.harness.decide(None, approve=True)
    team.next_step()
    assert team.cart == "new\n"


def test_a_sub_agent_that_fails_or_does_not_exist_is_a_result(crew):
    team = crew(host=Delegating())

    def fails(actor):
        raise CheckreinError("The model is down.")

    team.host.sub_agent = fails
    assert "The model is down." in team.call("task", agent="general", prompt="Mend it.")
    assert "explore, research, general" in team.call("task", agent="implement", prompt="Mend it.")
    assert team.run.live


def test_only_the_main_agent_of_a_started_run_can_delegate(crew):
    team = crew()

    def offered(**actor):
        return {tool.name for tool in team.harness.tools(Actor(root=team.root, **actor))} & {"task", "agent_handoff"}

    assert offered() == {"task", "agent_handoff"}
    assert offered(id="st_1", kind="worker") == offered(id="sub", kind="subagent", agent="general") == set()
    team.harness.stop()
    team.harness.begin_turn("What time is it?")
    assert offered() == set()


def test_a_hosts_own_agent_can_be_a_stage_under_the_users_rules(crew):
    host = StubHost(harness={"ship": {"chain": ["developer"]}}, agent={"developer": {"permission": {"bash": "deny"}}})
    host.agents = lambda: {"developer": AgentConfig(model="fast")}
    team = crew("developer", host=host)
    assert (team.harness.agent(team.session.main).model, decision(team, "ls")) == ("fast", "deny")
