"""What can be picked, what is refused, and podcode's files."""

import json

import pytest
from checkrein import prompts
from checkrein.chains import catalogue
from checkrein.chains.built_in import AGENTS
from checkrein.config import Layer, resolve
from checkrein.config.podcode import plain_json
from checkrein.errors import CheckreinError
from hypothesis import given
from hypothesis import strategies as st
from support import Driver

PODCODE = """{
  // Written for podcode.
  "$schema": "https://example.com/config.json",
  "provider": {"lab": {"options": {"baseURL": "http://localhost:8000/v1"}}},
  "agent": {
    "docs": {
      "model": "anthropic/claude-sonnet-4-5", "temperature": 0.1, /* not ours */
      "prompt": "{file:./docs.txt}",
      "permission": {"bash": {"*": "ask", "git diff *": "allow",}, "task": "deny", "webfetch": "ask"},
    },
    "plan": {"model": "lab/qwen/qwen3:8b"},
    "title": {"disable": true},
    "lost": {"prompt": "{file:../../secret.txt}"},
  },
  "harness": {
    "ship": {"name": "Ship", "chain": ["plan", {"agent": "docs", "label": "Manual"},]},
    "typo": {"chain": [{"agent": "implement", "acceptence": {"check": "tests-pass"}}]},
  },
}"""
IN_CAPITALS = PODCODE.replace('"task": "deny"', '"Task": "DENY"').replace("disable", "Disable")


@pytest.mark.parametrize("saved", [PODCODE, "\ufeff" + PODCODE.replace("\n", "\r\n"), IN_CAPITALS])
def test_a_podcode_file_works_unchanged(tmp_path, saved):
    (tmp_path / "secret.txt").write_text("Not the project's.")
    config = Driver(tmp_path, {".podcode/config.json": saved, ".podcode/docs.txt": "Mind the manual.\n"})
    config = config.harness.load_config()
    docs = config.agent["docs"]
    assert (docs.model, docs.prompt, docs.tools) == ("anthropic:claude-sonnet-4-5", "Mind the manual.", {"task": False})
    assert docs.permission.bash == {"*": "ask", "git diff *": "allow"}
    assert (config.agent["plan"].model, set(config.agent)) == ("qwen/qwen3:8b", {"docs", "plan"})
    assert "outside the project" in config.problems["agent.lost"]
    assert "did you mean 'acceptance'" in config.problems["harness.typo"]
    assert [chain.id for chain in catalogue(config, {}).chains] == ["feature", "fix", "react", "ship"]


@given(st.recursive(st.text('/*,]}"\\\n a'), lambda inner: st.lists(inner) | st.dictionaries(st.text("/*"), inner)))
def test_comments_and_trailing_commas_never_change_the_value(value):
    text = json.dumps(value, indent=1).replace("\n", ' /* "], */ // a " /*\n')
    assert json.loads(plain_json(f"[{text}, // the end\n]".encode())) == [value]


@pytest.mark.parametrize(
    ("own", "theirs", "result"),
    [
        ({"rm *": "deny"}, "allow", {"rm *": "deny"}),
        ({"rm *": "deny"}, {"rm -f *": "allow"}, {"rm *": "deny"}),
        ("ask", {"rm *": "deny"}, "ask"),
        ({"rm *": "deny"}, "deny", "deny"),
    ],
)
def test_a_projects_patterns_cannot_loosen_the_users(own, theirs, result):
    user, project = ({"agent": {"build": {"permission": {"bash": rule}}}} for rule in (own, theirs))
    config = resolve([Layer("user", user), Layer("project", project, trusted=False)])
    assert config.agent["build"].permission.bash == result


@pytest.mark.parametrize(
    ("stage", "fix"),
    [
        ("implment", "did you mean 'implement'?"),
        ("explore", 'set agent.explore.mode to "all"'),
        ({"agent": "implement", "on_failure": "review"}, "not an earlier stage"),
        ({"agent": "implement", "acceptance": {"check": "ui-render"}}, "did you mean 'ui-renders'?"),
        ({"agent": "implement", "acceptance": {"check": "ui-renders", "agent": "debgu"}}, "did you mean 'debug'?"),
        ({"agent": "implement", "acceptance": {"check": "ui-renders", "max_retries": -1}}, "minimum of 0"),
    ],
)
def test_a_bad_chain_names_its_file_stage_and_fix_and_spares_the_others(tmp_path, stage, fix):
    chains = {"bad": {"chain": ["plan", stage, "review"]}, "good": {"chain": ["plan"]}}
    driver = Driver(tmp_path, {".checkrein/config.json": json.dumps({"harness": chains})})
    with pytest.raises(CheckreinError) as refusal:
        driver.harness.start("Mend it.", chain="bad")
    assert f"{driver.root}/.checkrein/config.json: harness.bad.chain[1]" in str(refusal.value)
    assert (fix in str(refusal.value), driver.harness.run) == (True, None)
    driver.harness.start("Mend it.", chain="good")
    assert driver.harness.run.stages == ["plan"]


@pytest.mark.parametrize(
    ("pick", "fix"),
    [
        ({"agent": "react-runner"}, "select the chain 'react'"),
        ({"agent": "explore"}, "sub-agent"),
        ({"agent": "Review"}, "did you mean 'review'?"),
        ({"chain": "featur"}, "did you mean 'feature'?"),
    ],
)
def test_a_bad_pick_says_what_to_pick(tmp_path, pick, fix):
    with pytest.raises(CheckreinError) as refusal:
        Driver(tmp_path).harness.start("Mend it.", **pick)
    assert fix in str(refusal.value)


def test_config_for_a_built_in_agent_keeps_the_rest_of_it(crew):
    team = crew(pick="review", agent={"review": {"model": "small"}, "explore": {"model": "small"}})
    assert not team.harness.offers(team.session.main, "write_file")
    assert "You are review." in team.harness.instructions(team.session.main)
    pickable = [agent.id for agent in catalogue(team.session.config, {}).agents]
    assert pickable == ["build", "plan", "orchestrator", "implement", "debug", "test", "review", "social"]


@pytest.mark.parametrize("name", AGENTS)
def test_every_built_in_agent_has_its_own_brief(name):
    assert prompts.text("agents", name.replace("-", "_")).startswith(f"You are {name}")
