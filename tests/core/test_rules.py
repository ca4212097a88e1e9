from dataclasses import replace

import pytest
from checkrein.errors import CheckreinError
from checkrein.rules import RuleBook
from checkrein.rules.book import TEXT_LIMIT
from support import Driver


def started(tmp_path, **settings):
    agent = Driver(tmp_path, **settings)
    agent.harness.start("Work.", "flash")
    return agent, RuleBook(agent.harness.store, agent.chat)


def prompt(agent):
    return agent.harness.instructions(agent.session.main), agent.harness.reminder(agent.session.main)


def test_a_rule_reaches_the_prompt_only_between_acceptance_and_removal(tmp_path):
    agent, book = started(tmp_path)
    before = prompt(agent)
    agent.call("harness_memory_propose", rule_text="Use tabs.")
    agent.call("harness_memory_propose", rule_text=" use  TABS.")
    [rule] = book.proposed()
    assert prompt(agent) == before
    book.accept(rule.id)
    instructions, reminder = prompt(agent)
    assert instructions == before[0] and "Use tabs." in reminder
    agent.harness.start("More work.", "flash")
    assert ["Use tabs." in text for text in prompt(agent)] == [True, False]
    book.remove(rule.id)
    assert "Use tabs." not in "".join(prompt(agent))


@pytest.mark.parametrize(("scope", "reach"), [("project", [1, 0, 1]), ("agent", [1, 1, 0]), ("global", [1, 1, 1])])
def test_scopes(tmp_path, scope, reach):
    agent, book = started(tmp_path)
    agent.call("harness_memory_propose", rule_text="Use tabs.")
    book.accept(book.proposed()[0].id, scope)
    elsewhere = replace(agent.chat, root=tmp_path / "other")
    views = [(agent.chat, "build"), (elsewhere, "build"), (agent.chat, "review")]
    assert [len(RuleBook(agent.harness.store, *view).accepted()) for view in views] == reach


def test_without_review_the_model_still_cannot_write_a_global_rule(tmp_path):
    agent, book = started(tmp_path, memory_curation_enabled=False)
    agent.call("harness_memory_propose", rule_text="Here.")
    agent.call("harness_memory_propose", rule_text="Everywhere.", scope="global")
    assert ([rule.text for rule in book.accepted()], [rule.text for rule in book.proposed()]) == (
        ["Here."],
        ["Everywhere."],
    )


def test_a_rejected_rule_is_gone(tmp_path):
    agent, book = started(tmp_path)
    agent.call("harness_memory_propose", rule_text="Use tabs.")
    rule = book.reject(book.proposed()[0].id)
    with pytest.raises(CheckreinError, match="no proposed rule"):
        book.accept(rule.id)


def test_no_part_of_a_secret_is_stored(tmp_path):
    agent, book = started(tmp_path)
    agent.host.mask = lambda text: text.replace("hunter2", "***")
    agent.call(
        "harness_memory_propose", rule_text="hunter2", reason="x" * (TEXT_LIMIT - 6) + "hunter2", source="hunter2"
    )
    assert "hunter" not in book.proposed()[0].model_dump_json()
