"""What a release stored must open, whole, in every later one. Add a folder for each new format; never edit one."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from checkrein import report
from checkrein.harness import Harness
from checkrein.host import Chat
from checkrein.hosts.terminal.model import ModelChoice
from checkrein.hosts.terminal.transcript import Transcript
from checkrein.record import Record
from checkrein.rules import RuleBook
from support import StubHost


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.*.*/")), ids=lambda folder: folder.name)
def harness(request, tmp_path):
    """One folder's state: an Ultra run that was verified and undone, then a chain that waits for an approval."""
    with tarfile.open(request.param / "snapshots.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    with closing(sqlite3.connect(tmp_path / "checkrein.db")) as database:
        database.executescript((request.param / "checkrein.sql").read_text())
        [(chat_id,)] = database.execute("SELECT DISTINCT chat FROM runs")
    return Harness(Chat(chat_id, Path("/home/dev/my cart"), tmp_path, tmp_path / "chat"), StubHost())


def descendants(base):
    return [each for child in base.__subclasses__() for each in (child, *descendants(child))]


def test_every_record_still_has_a_model_that_reads_it(harness):
    assert harness.plugins  # imports every feature's records
    models = {}
    for model in (ModelChoice, *descendants(Record)):
        models.setdefault(model.__name__, set()).add(model)
    with closing(sqlite3.connect(harness.store.path)) as database:
        stored = database.execute("SELECT owner, name FROM records").fetchall()
    assert len(stored) > 20
    for owner, name in stored:
        [model] = models[name]  # records are stored by class name, so no two may share one
        harness.store.read(owner, model)


def test_a_finished_run_keeps_its_result_and_its_report(harness):
    summary = harness.summary(harness.store.run_ids(harness.chat.id)[1])
    result = summary.result(harness.notice(summary))
    assert (result["outcome"], result["proof"], result["changed"]) == ("verified", "shown", ["cart.py"])
    assert ([task["status"] for task in result["tasks"]], summary.ledger.undone) == (["done"], True)
    assert "+    return sum(prices) * (100 - discount) / 100" in report.markdown(harness, summary)


def test_a_waiting_run_keeps_its_question_its_transcript_and_the_rules(harness):
    assert harness.summary().run.stages == ["debug", "implement"]
    transcript = Transcript(harness.store, f"{harness.session.id}/transcript/main")
    assert "subtracted as an amount" in str(transcript.request("", ""))
    assert [rule.text for rule in RuleBook(harness.store, harness.chat).accepted()] == ["Keep prices in cents."]
    assert harness.decide(None, approve=True).call.action.code == "pip install left-pad"
