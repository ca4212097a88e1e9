"""What agents and workers add to a tool call, and what a call that is taken back leaves."""

import pytest
from checkrein.config import AgentConfig
from support import StubHost


@pytest.mark.parametrize("call", [("read_file", {"path": "cart.py"}), ("shell", {"command": "grep old cart.py"})])
def test_a_read_consults_no_record_of_agents_or_workers(crew, monkeypatch, call):
    team, (tool, arguments), consulted = crew(), call, set()
    team.harness.tools(team.session.main)
    read = team.harness.store.read
    monkeypatch.setattr(
        team.harness.store, "read", lambda owner, kind: consulted.add(kind.__name__) or read(owner, kind)
    )
    assert team.call(tool, **arguments) == "old\n"
    assert consulted and consulted.isdisjoint({"HostAgents", "Plan", "Jobs", "Rules"})


@pytest.mark.parametrize("restart", [False, True])
def test_the_limits_of_a_hosts_agent_hold_for_reads(crew, restart):
    host = StubHost()
    host.agents = lambda: {"blind": AgentConfig(tools=["write"])}
    team = crew(pick="blind", host=host)
    if restart:
        team.restart()
    assert "not available" in team.call("read_file", path="cart.py")
    assert "not available" in team.shell("cat cart.py")


def test_a_picture_that_the_user_saves_during_a_reviewers_call_is_kept(crew):
    team = crew("review")
    call = team.harness.before_tool(team.session.main, "mystery", {}).call
    team.put("art/logo.png", b"\0\xff")
    assert "took back" in team.harness.after_tool(call, "")
    assert [path.read_bytes() for path in team.chat.folder("outputs").glob("*/art/logo.png")] == [b"\0\xff"]
