"""The gate in a run: what it runs, when, and what it makes of failures."""

import os
import shutil
import threading

import pytest
from checkrein.evidence.parsing import Runner
from checkrein.hookspecs import hookimpl
from checkrein.records.evidence import Check
from checkrein.steps import End, Tell, Wait
from sample import BUGGY, FIXED, GREEN, JS_FIXED, JS_RED, RED, wrong
from support import StubHost

LEGACY = {"tests/test_legacy.py": "def test_export():\n    assert False\n"}
needs_node = pytest.mark.skipif(not shutil.which("npm"), reason="needs Node")


def flash(project, source=FIXED):
    project.start("flash").write("cart.py", source)
    return project.finish()


def test_a_failure_reaches_the_agent_and_the_notice_marks_old_ones(make):
    project = make(RED | LEGACY)
    project.start().write("cart.py", BUGGY.replace("sum(prices)", "0"))
    message = project.finish().message
    assert "test_sum" in message
    assert "assert 0 == 50" in message
    project.finish()
    assert "  Failing: tests/test_sum.py::test_sum\n" in project.notice
    assert "before the run too: tests/test_discount.py::test_discount, tests/test_legacy.py" in project.notice


def test_accepted_failures_take_effect_at_once_and_may_not_come_back(make):
    project = make(GREEN | LEGACY)
    flash(project)
    project.finish()
    assert project.evidence.acceptable
    assert "test_export" in project.harness.accept()
    project.harness.resume()
    project.finish()
    assert project.ending == "verified"

    project.put("tests/test_legacy.py", "import cart\ndef test_export():\n    assert cart.total([50], 10) == 45\n")
    assert isinstance(flash(project, BUGGY), Tell)


def test_a_known_failure_to_import_hides_no_other(make):
    project = make(RED | {"tests/test_extra.py": "import absent\n"}, known_failures=["tests/test_extra.py"])
    assert "test_discount" in flash(project, wrong(2)).message
    project.write("cart.py", FIXED)
    project.finish()
    assert project.ending == "verified"


def test_only_new_type_errors_block_when_typecheck_is_known(make):
    old = {"mypy.ini": "[mypy]\nfiles = cart.py\n", "cart.py": "a: int = ''\n"}
    project = make(old, known_failures=["typecheck"])
    assert "Name" in flash(project, "\n\na: int = ''\nb = c\n").message
    project.write("cart.py", "\n\na: int = ''\nb = 1\n")
    project.finish()
    assert project.ending == "verified"
    assert "only types were checked" in project.notice


def test_an_ambient_turn_answers_only_for_new_failures(make):
    project = make(GREEN | LEGACY)
    project.harness.begin_turn("Tidy up.")
    project.write("cart.py", "def total(prices):\n    return 0\n")
    assert "Failing: tests/test_sum.py::test_sum\n" in project.finish().message
    project.write("cart.py", FIXED)
    project.finish()
    assert project.ending == "verified"


def test_a_test_that_fails_in_every_copy_does_not_make_a_new_failure_old(make):
    test = "import os, cart\ndef test_it():\n    assert os.path.isdir('build')\n    assert cart.total([1]) == 1\n"
    project = make(GREEN | {".gitignore": "build/\n", "build/x": "", "tests/test_sum.py": test})
    project.harness.begin_turn("Tidy up.")
    project.write("cart.py", "def total(prices):\n    return 0\n")
    assert isinstance(project.finish(), Tell)


@pytest.mark.parametrize("path", [None, "notes/today.md"])
def test_an_ambient_turn_outside_any_project_runs_nothing(make, path):
    project = make({f"shop/{name}": content for name, content in RED.items()})
    project.harness.begin_turn("Take a note.")
    if path:
        project.write(path, "Milk.\n")
    assert project.finish() == End()
    assert project.summary.quiet
    assert not [event for event in project.host.events if event.kind == "check"]


def test_a_shell_on_another_machine_is_unevaluable(make):
    class Remote(StubHost):
        def shares_files(self):
            return False

    project = make(RED, host=Remote())
    project.start().finish()
    assert project.ending == "unevaluable"
    assert "SSH" in project.notice


def test_checks_get_the_hosts_environment_and_secrets_stay_masked(make):
    class Secretive(StubHost):
        def environment(self):
            return super().environment() | {"TOKEN": "hunter2"}

        def mask(self, text):
            return text.replace("hunter2", "***")

    test = (
        "import os, pytest\n@pytest.mark.parametrize('t', [os.environ['TOKEN']])\ndef test_it(t):\n    assert not t\n"
    )
    project = make(GREEN | {"tests/test_token.py": test}, host=Secretive())
    assert "test_it[***]" in flash(project).message
    assert not [path for path in project.chat.state.glob("*.db*") if b"hunter2" in path.read_bytes()]


def test_an_edit_that_keeps_size_and_mtime_is_not_hidden_by_bytecode(make):
    project = make(RED | {"cart.py": FIXED}).start("flash")
    project.shell("env -u PYTHONDONTWRITEBYTECODE python -c 'import cart'")
    assert list(project.root.glob("__pycache__/cart*"))
    before = (project.root / "cart.py").stat()
    project.write("cart.py", FIXED.replace("100 -", "100 +"))
    os.utime(project.root / "cart.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "test_discount" in project.finish().message


def test_what_a_check_writes_does_not_make_it_stale(make, tmp_path):
    log = tmp_path / "runs"
    command = f"echo $$ | tee -a {log} notes.out junit.xml coverage/sorter.js; python -m pytest"
    reports = dict.fromkeys(("junit.xml", "coverage/index.html", "coverage/sorter.js"), "")
    project = make(RED | reports, checks={"test": command, "typecheck": "echo $$ > types.txt"})
    project.start("flash").write("cart.py", FIXED)
    project.call("harness_run", action="verification")
    project.finish()
    assert project.ending == "verified"
    assert all(result.fresh for result in project.evidence.results)
    assert len(log.read_text().split()) == 1


def test_a_check_that_generates_source_each_time_can_pass(make):
    project = make(RED, checks={"test": 'echo "BUILD = $$" > stamp.py; python -m pytest'})
    flash(project)
    assert project.ending == "verified"


@pytest.mark.parametrize("changed_back", [False, True])
def test_an_edit_during_a_check_never_verifies_broken_files(make, tmp_path, changed_back):
    """The check stops twice, the first time that it runs, for the user to edit."""
    first, second = (tmp_path / "first", tmp_path / "second")
    pause = "test -p {0} && cat {0} {0}.done".format
    project = make(RED, checks={"test": f"{pause(first)}; python -m pytest; s=$?; {pause(second)}; exit $s"})

    def edit():
        for gate, source in ((first, FIXED if changed_back else None), (second, wrong(2))):
            with gate.open("w"):
                gate.unlink()
                project.change({"cart.py": source} if source else {})
            gate.with_suffix(".done").write_text("")

    for gate in (first, second):
        os.mkfifo(gate)
        os.mkfifo(gate.with_suffix(".done"))
    threading.Thread(target=edit, daemon=True).start()
    assert "test_discount" in flash(project, wrong(2) if changed_back else FIXED).message


def test_a_flood_of_output_is_bounded(make):
    project = make(RED, checks={"test": "yes noise | head -c 200000000; python -m pytest"})
    flash(project)
    assert project.ending == "verified"
    assert sum(path.stat().st_size for path in project.chat.state.glob("*.db*")) < 5_000_000


def test_a_check_is_never_dropped_and_a_new_one_is_named(make):
    project = make({"Makefile": "test:\n\tfalse\n"}).start("flash")
    project.shell("rm Makefile")
    project.write("test_new.py", "def test_new():\n    pass\n")
    project.finish()
    assert [result.check.command for result in project.evidence.results] == ["make test", "python -m pytest -v"]
    assert project.ending != "verified"
    assert "This run wrote that check." in project.notice


@needs_node
@pytest.mark.parametrize("approve", [True, False])
def test_a_changed_script_goes_through_the_guard_first(make, approve):
    project = make(JS_RED | {".gitignore": "data/\n", "data/orders.csv": "1\n"}).start("flash")
    project.write("cart.js", JS_FIXED)
    project.write("package.json", JS_RED["package.json"].replace("node --test", "rm -rf data && node --test"))
    step = project.finish()
    assert isinstance(step, Wait)
    assert step.checkpoint.categories == ["destructive"]
    assert "rm -rf data" in step.checkpoint.preview
    assert (project.root / "data").exists()
    project.decide(approve=approve)
    step = project.finish()
    assert (project.root / "data").exists() != approve
    assert project.ending == "verified" if approve else "Put the script back" in step.message


def test_the_agents_own_terminal_informs_the_reminder_until_an_edit(make):
    project = make(RED).start()
    project.shell("python -m pytest")
    assert "test_discount" in project.harness.reminder(project.session.main)
    project.write("cart.py", FIXED)
    assert "test_discount" not in project.harness.reminder(project.session.main)
    assert not project.evidence.results


def test_an_edit_marks_a_result_stale(make):
    project = make(GREEN).start()
    project.call("harness_run", action="verification")
    assert project.evidence.results[0].fresh
    project.write("cart.py", FIXED)
    assert not project.evidence.results[0].fresh


def test_a_plugin_adds_a_check_and_its_runner(make):
    class Plugin:
        @hookimpl
        def find_checks(self, folder):
            return [Check(kind="test", command="sh suite")] if (folder / "suite").exists() else []

        @hookimpl
        def runners(self):
            return [Runner(name="suite", failure="BROKEN ", failing=(r"BROKEN (\w+)",))]

    project = make({"shop/suite": "echo BROKEN till\n"})
    project.harness.plugins.register(Plugin())
    project.start().write("shop/cart.py", FIXED)
    assert "Failing: till" in project.finish().message


ASSERTS = "import cart; assert cart.total([50], 10) == 45"


@pytest.mark.parametrize(
    ("files", "command", "ending"),
    [
        ({"cart.py": FIXED, "probe.py": ASSERTS}, "python probe.py", "verified"),
        ({"hello.py": "print(1)", "README.md": "Hello."}, "python hello.py", "verified"),
        ({"cart.py": wrong(2), "probe.py": "import cart"}, "python probe.py", "unevaluable"),
        ({"check.py": "pass"}, "python check.py", "unevaluable"),
        ({"cart.py": FIXED}, "grep -q 100 cart.py", "unevaluable"),
    ],
)
def test_a_proposed_check_must_run_code_and_fail_without_the_change(make, files, command, ending):
    project = make({"cart.py": BUGGY}).start()
    for name, content in files.items():
        project.write(name, content)
    project.call("harness_run", action="verification", command=command)
    project.finish()
    assert project.ending == ending
    assert ("agent's own" in project.notice) == (ending == "verified")


def test_a_proposed_script_may_not_lose_its_assertions(make):
    project = make({"cart.py": BUGGY, "probe.py": ASSERTS}).start()
    project.write("probe.py", "import cart")
    assert "does not count" in project.call("harness_run", action="verification", command="python probe.py")


def test_a_mistaken_proposal_is_replaced_and_a_good_one_is_kept(make):
    project = make({"cart.py": BUGGY}).start()
    project.write("cart.py", FIXED + "NEW = 1\n")
    for code in ("import carts", ASSERTS, "from cart import NEW"):
        project.call("harness_run", action="verification", command=f"python -c '{code}'")
    project.write("cart.py", BUGGY + "NEW = 1\n")
    message = project.finish().message
    assert ASSERTS in message
    assert "carts" not in message


def test_mypy_passes_over_build_output_and_clashing_conftests(make):
    files = {"mypy.ini": "[mypy]\nexclude = legacy\n", "legacy.py": "a: int = ''\n", ".gitignore": "build/\n"}
    project = make(files | dict.fromkeys(("cart.py", "build/lib/cart.py", "a/conftest.py", "b/conftest.py"), ""))
    assert project.verify({"cart.py": "a: int = 1\n"}) == "verified"
    assert project.verify({"cart.py": "a: int = ''\n"}) == "checks-failed"
