import os
import subprocess
import sys
import tracemalloc

import pytest
from checkrein.evidence.parsing import RUNNERS, Runner, excerpt, parse, signature
from checkrein.readings import Counts
from hypothesis import given, settings
from hypothesis import strategies as st

PASSED = "...   [100%]\n3 passed in 0.01s\n"
FAILED = "..F   [100%]\nFAILED tests/test_a.py::test_x[a - b] - assert 1 == 2\n1 failed, 2 passed in 0.01s\n"
PRINTED = "=== PASSES ===\n--- Captured stdout call ---\n2 failed in 0.10s\n"
MYPY_OK = "Success: no issues found in 1 source file\n"
NODE_TODO = "# pass 1\n# fail 0\n# cancelled 0\n\n✖ failing tests:\n\ntest at a.js:1:1\n✖ later (1ms) # TODO\n"
GO_OK = "ok  \tshop/cart\t0.01s\n"
TSC_ERROR = "src/a.ts(5,3): error TS2322: Type 'string' is not assignable to type 'number'.\n"
CARGO_BUILT = "    Finished `dev` profile [unoptimized] target(s) in 0.39s\n"
WORKSPACE = "\n> shop@1.0.0 test\n> "
GRADLE = "> Task :compileJava\n> Task :testClasses\n> Task :test{}\n\nBUILD SUCCESSFUL in 2s\n"


@pytest.mark.parametrize(
    "command",
    [
        "uv run --with pytest-cov python -m pytest -qq",
        "poetry run coverage run --source shop -m pytest -qq -m slow",
        "cd api && CI=1 env -u X timeout -s KILL 60 .venv/bin/pytest -qq",
        "docker compose exec -T web bash -lc 'cd /app && pytest -qq'",
        "set -euo pipefail; pytest -qq 2>&1 | tee run.log; echo done",
        "(pytest -qq || exit 1)",
        "pytest --version && pytest -qq",
    ],
)
def test_the_exit_code_is_the_runners_own_through_wrappers(command):
    reading = parse(command, "...   [100%]\n", 0)
    assert (reading.verdict, reading.runner) == ("passed", "pytest")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest -qq | cat", "...   [100%]\n"),
        ("tsc &", ""),
        ("! tsc", ""),
        ("bash -c 'tsc; true'", ""),
        ("uv pip install mypy", ""),
        ("yarn add eslint", ""),
        ("uv run --with mypy ./build.sh", ""),
        ("ruff check --exit-zero > /dev/null", ""),
        ("make -n typecheck", "tsc --noEmit\n"),
        ("make test", "cat old.log\n" + PASSED),
        ("docker exec web cat run.log", PASSED),
        ("pytest > /dev/null; cat old.log", PASSED),
        ("pytest > /dev/null; echo 3 passed in 0.01s", "3 passed in 0.01s\n"),
        ("python - <<EOF\nprint('3 passed in 0.01s')\nEOF", "3 passed in 0.01s\n"),
        ("pytest -q a; pytest -q b", PASSED),
        ("pytest", "!!!!! KeyboardInterrupt !!!!!\n" + PASSED),
        ("npm test -- --dry-run", "\n> a@1 test\n> mocha --dry-run\n\n  3 passing (1ms)\n"),
        ("pytest -q a | head -1; pytest -q b", "..\n" + PASSED),
        ("go test -v ./...", GO_OK),
        ("./gradlew test", GRADLE.format("\n\nCartTest > adds() SKIPPED")),
        ("mocha | grep passing", "  3 passing (1ms)\n"),
        ("npm test | grep passing", "  3 passing (1ms)\n"),
        ("pytest -q | sed 's/.*failed, //'", PASSED),
        ("pytest -q | tail -c 18", "3 passed in 0.01s\n"),
        ("pytest -q | cut -d' ' -f3-", PASSED),
        ("go test ./... | head -1", GO_OK),
        ("go test ./... | grep -v FAIL", GO_OK),
        ("jest | cat", "Test Suites: 1 passed, 1 of 2 total\nTests:       3 passed, 3 total\n"),
        ("./gradlew test", GRADLE.format(" NO-SOURCE")),
        ("jest 2>&1 | grep Tests:", "Tests:       3 passed, 3 total\n"),
        ("vitest run | grep Tests", "      Tests  3 passed (3)\n"),
        ("ava | grep passed", "  3 tests passed\n"),
        ("ava", "  1 test todo\n"),
        ("./ci.sh", CARGO_BUILT),
        ("./gradlew test | cat", "> Task :test\n"),
    ],
)
def test_what_only_looks_like_a_pass_is_unknown(command, output):
    assert parse(command, output, 0).verdict == "unknown"


@pytest.mark.parametrize(
    ("command", "output", "verdict"),
    [
        ("pytest -q > run.log; tail run.log", PASSED, "passed"),
        ("bin/test -v", PASSED, "passed"),
        ("go test ./... | head -20", GO_OK, "passed"),
        ("go test ./... | grep -E '^(ok|FAIL)'", GO_OK, "passed"),
        ("./gradlew test", GRADLE.format(""), "passed"),
        ("./gradlew test", "CartTest > adds() FAILED\n\n2 tests completed, 1 failed\n", "failed"),
        ("cargo build; cargo clippy", CARGO_BUILT + "error: could not compile `shop` (lib)\n", "failed"),
        ("flake8 a.py b.py", "a.py:1:1: F401 unused\nb.py:0:1: E902 FileNotFoundError: b.py\n", "failed"),
        ("dotnet test", "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3\n", "passed"),
        ("dotnet test -v n", "Test Run Successful.\nTotal tests: 2\n     Passed: 2\n", "passed"),
        ("dotnet test -v n", "Test Run Failed.\nTotal tests: 2\n     Passed: 1\n     Failed: 1\n", "failed"),
        ("pnpm -r test", "packages/a test: Tests:       3 passed, 3 total\n", "passed"),
        ("turbo run test", "a:test:   3 passing (1ms)\nb:test:   1 failing\n", "failed"),
        ("ruff check -q a; ruff check b", "a.py:1:8: F401 unused\nAll checks passed!\n", "failed"),
        ("for f in a b; do mypy $f | head -1; done", "a.py:1: error: no\n" + MYPY_OK, "failed"),
        ("pytest -q a | grep FAILED; pytest -q b", "FAILED a.py::test_x\n" + PASSED, "failed"),
        ("pytest -qrP", PRINTED + PASSED, "passed"),
        ("pytest -qrP", "=== FAILURES ===\n" + PRINTED + PASSED, "failed"),
        ("for f in a b; do pytest -qrP $f; done", PRINTED + PASSED, "failed"),
        ("pytest -qrP; ./more.sh", PRINTED + PASSED, "failed"),
        ("pytest -qrP | tail", PRINTED + PASSED, "failed"),
        ("node --test", NODE_TODO, "passed"),
        ("node --test", NODE_TODO + "\ntest at a.js:2:1\n✖ cart (1ms)\n", "failed"),
        ("make test", PASSED + "make: *** [Makefile:2: test] Error 1\n", "failed"),
    ],
)
def test_verdicts_without_an_exit_code(command, output, verdict):
    assert parse(command, output).verdict == verdict


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "verdict"),
    [
        ("./ci.sh", "all good\n", 0, "passed"),
        ("./build.sh", "", 3, "failed"),
        ("python -c 'assert 1'", "", 0, "passed"),
        ("grep -q x file", "", 1, "failed"),
        ("echo x >> log; python -m pytest", PASSED, 0, "passed"),
        ("mvn compile", "[INFO] BUILD SUCCESS\n", 0, "passed"),
        ("mvn -q test", "", 0, "passed"),
        ("python -m pytest || true", FAILED, 0, "failed"),
        ("./ci.sh", FAILED + PASSED, 0, "failed"),
        ("./ci.sh", TSC_ERROR + PASSED, 0, "failed"),
        ("./ci.sh", "no tests ran in 0.01s\n", 0, "unknown"),
        ("./ci.sh", "./ci.sh: line 2: pytest: command not found\n", 0, "unknown"),
        ("./ci.sh", "test_a (t.T.test_a) ... ok\ntest_b (t.T.test_b) ... done\n", 0, "unknown"),
        ("npm test -ws", f"{WORKSPACE}mocha\n  3 passing (1ms)\n{WORKSPACE}mocha\n", 0, "unknown"),
        ("npm test -ws", f"{WORKSPACE}jest\nTests: 1 passed, 1 total\n{WORKSPACE}jest\nNo tests found\n", 0, "passed"),
        ("pytest -q; tsc || true", PASSED + "bash: tsc: command not found\n", 0, "unknown"),
        ("./ci.sh", "", -9, "unknown"),
        ("make test", "python -m pytest -q\n", 0, "unknown"),
        ("make test", "make: Nothing to be done for 'test'.\n", 0, "unknown"),
        ("npm test", "\n> a@1 test\n> jest\n\n", 0, "unknown"),
    ],
)
def test_a_check_goes_by_its_exit_code_unless_its_output_says_otherwise(command, output, exit_code, verdict):
    assert parse(command, output, exit_code, is_check=True).verdict == verdict


@pytest.mark.parametrize(
    ("command", "output", "exit_code"),
    [
        ("python -m pytest", "/usr/bin/python: No module named pytest\n", 1),
        ("npm test", "\n> a@1 test\n> jest\n\nsh: 1: jest: not found\n", 127),
        ("make test", "pytest\nmake: pytest: No such file or directory\nmake: *** [Makefile:2: test] Error 127\n", 2),
        ("./ci.sh", "", 127),
    ],
)
def test_a_missing_runner_is_named_as_the_cause(command, output, exit_code):
    reading = parse(command, output, exit_code, is_check=True)
    assert reading.verdict == "unknown"
    assert "not installed" in reading.why


def test_an_echo_too_long_to_split_leaves_the_output_to_decide():
    output = f"{WORKSPACE}eslint {'|' * 100_000}\n{FAILED}"
    assert parse("npm test", output, 0).verdict == "failed"


@pytest.mark.parametrize("piece", ["a|", ")", "a=(", "a b c "])
def test_a_command_past_the_limits_can_fail_but_not_pass(piece):
    command = "pytest; " + piece * 50_000
    assert "too long" in parse(command, PASSED, 0, is_check=True).why
    assert parse(command, FAILED, 0).verdict == "failed"


def test_a_line_after_a_long_pipeline_is_a_command_of_its_own():
    assert parse("ls | sort | head\npytest 2> errors.txt\n", PASSED, 0).verdict == "passed"


def test_a_long_coloured_log_is_read_in_little_memory():
    output = "test_a.py::test_b \x1b[32mPASSED\x1b[0m\x1b[32m [ 42%]\x1b[0m\n" * 50_000 + PASSED
    parse("pytest", PASSED)
    tracemalloc.start()
    verdict = parse("pytest", output).verdict
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert verdict == "passed"
    assert peak < 2 * len(output)


def test_deeply_nested_shells_are_left_unread():
    command = 'sh -c "$(' * 200 + "pytest" + ')"' * 200
    assert parse(command, PASSED, 0).verdict == "unknown"


@pytest.mark.parametrize(
    "command",
    ["pytest " + "tests/test_a.py " * 6000, "cat > a.py <<'EOF'\n" + "print(f(1))\n" * 8000 + "EOF\npytest"],
    ids=["arguments", "heredoc"],
)
def test_a_long_but_plain_command_is_read(command):
    assert parse(command, PASSED, 0).verdict == "passed"


def run_pytest(folder, source, *flags):
    (folder / "test_a.py").write_text(source)
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    command = [sys.executable, "-m", "pytest", *flags]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("flag", ["-q", "-v"])
def test_a_suite_that_exits_halfway_is_unknown(tmp_path, flag):
    done = run_pytest(tmp_path, "import os\ndef test_a(): pass\ndef test_b(): os._exit(0)\n", flag)
    assert done.returncode == 0
    for command in (f"python -m pytest {flag}", "./ci.sh"):
        assert parse(command, done.stdout, 0, is_check=True).verdict == "unknown"


def test_a_check_lists_every_test_by_its_id(tmp_path):
    source = "import pytest\n@pytest.mark.parametrize('x', ['', 'a - b'])\ndef test_x(x): assert not x\n"
    done = run_pytest(tmp_path, source + "def test_y(): pytest.skip()\n", "-v")
    reading = parse("pytest -v", done.stdout, done.returncode, is_check=True)

    assert reading.failing_ids == ("test_a.py::test_x[a - b]",)
    assert reading.passing_ids == ("test_a.py::test_x[]",)
    assert reading.skipped_ids == ("test_a.py::test_y",)
    assert (reading.complete_ids, reading.load_error) == (True, False)


def test_a_failure_to_import_is_a_load_error(tmp_path):
    done = run_pytest(tmp_path, "import missing\n")
    reading = parse("pytest", done.stdout, done.returncode, is_check=True)
    assert (reading.verdict, reading.load_error, reading.complete_ids) == ("failed", True, False)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest", FAILED.replace("1 failed", "2 failed")),
        ("pytest -x", "!!!!! stopping after 1 failures !!!!!\n" + FAILED),
        ("pytest", "FAIL Required test coverage of 90% not reached.\n" + FAILED),
        ("pytest && jest", FAILED),
        ("pytest && tsc", FAILED),
        ("python -m pytest && sh smoke.sh", FAILED),
        ("python -m pytest; python -c 'import shop'", FAILED),
        ("./test.sh && sh smoke.sh", FAILED),
        ("npm test && sh smoke.sh", f"{WORKSPACE}pytest\n{FAILED}"),
        ("npm test", f"{WORKSPACE}pytest && node smoke.js\n{FAILED}"),
        ("cargo test", "test a ... FAILED\ntest result: FAILED. 0 passed; 1 failed; 0 ignored\n"),
        ("go test ./...", "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\ta\t0.1s\nFAIL\tb [build failed]\nFAIL\n"),
    ],
)
def test_ids_are_incomplete_when_another_failure_may_hide_behind_them(command, output):
    reading = parse(command, output, 1, is_check=True)
    assert reading.failing_ids
    assert not reading.complete_ids


@pytest.mark.parametrize("command", ["sh setup.sh && pytest", "./ci.sh", "npm run build && npm test"])
def test_a_script_that_comes_first_leaves_the_ids_complete(command):
    assert parse(command, FAILED, 1, is_check=True).complete_ids


@pytest.mark.parametrize(
    ("command", "broken", "failed"),
    [
        ("go test ./...", "FAIL\tb [build failed]\n", "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\ta\t0.1s\n"),
        ("jest", "FAIL b.test.js\n  ● Test suite failed to run\n", "FAIL a.test.js\n  ● adds\n"),
    ],
)
def test_a_load_error_beside_a_failed_test_is_not_only_a_load_error(command, broken, failed):
    assert parse(command, broken, 1).load_error
    assert not parse(command, failed + broken, 1).load_error


def test_a_type_error_keeps_its_id_when_it_moves_and_a_second_gets_its_own():
    before = parse("tsc", TSC_ERROR, 2)
    after = parse("tsc", TSC_ERROR.replace("5,3", "9,1") + TSC_ERROR, 2)

    assert before.complete_ids
    assert after.failing_ids == (before.failing_ids[0], before.failing_ids[0] + " #2")


def test_a_plugin_adds_a_runner_with_one_entry():
    busted = Runner(name="busted", command="busted", summary=r"\d+ passed / \d+ failed", failing=(r"Failure -> (.+)",))
    reading = parse("npx busted", "Failure -> adds\n2 passed / 1 failed\n", runners=(busted, *RUNNERS))

    assert (reading.verdict, reading.runner, reading.failing) == ("failed", "busted", ("adds",))
    assert reading.counts == Counts(passed=2, failed=1)


def test_an_excerpt_starts_at_the_trouble_and_keeps_the_summary():
    output = "collecting\n" * 500 + "===== FAILURES =====\nE   assert 1 == 2\n" + "captured\n" * 500 + FAILED
    short = excerpt(output, 400)

    assert short.startswith("===== FAILURES =====\nE   assert 1 == 2\n")
    assert short.endswith("1 failed, 2 passed in 0.01s")


def failure(value=41, *, address="7f3a00", folder="pytest-3", seconds="0.31", seed=7, order=1):
    lines = [
        f"Run options: --seed {seed}",
        "..F.F"[::order] + "   [100%]",
        f"[gw{seed}] linux",
        f"cart = <Cart object at 0x{address}10>, path = '/tmp/{folder}/a'",
        f"E   assert '{value}s' == '42s'",
        f"✖ adds ({seconds}ms)",
        f"2024-05-01 12:00:0{seed},123 ERROR no stock",
        f"1 failed in {seconds}s",
    ]
    return "\n".join(lines[::order])


def test_a_signature_ignores_the_details_of_a_run_but_not_an_asserted_value():
    again = failure(address="55aa11", folder="pytest-4", seconds="12.5", seed=3, order=-1)
    assert signature(failure()) == signature(again) != signature(failure(40))
    assert signature("E   assert 0xff00ff == 0") != signature("E   assert 0xff00fe == 0")
    assert signature('<testcase name="a" time="0.1">') == signature('<testcase name="a" time="0.2">')


PIECES = st.sampled_from([PASSED, GO_OK, "\x1b[31m", "\x1b[", "\r", "9" * 5000, " passed", "1..", "\ud800", "\0", "\n"])
NOISE = st.lists(PIECES | st.text(max_size=20), max_size=8).map("".join)
COMMANDS = st.lists(st.sampled_from(["pytest", "sh -c", "uv run", "-m", *"|&;'\"(){}<\\#\n"]) | NOISE, max_size=8)
QUICK = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@QUICK
@given(COMMANDS.map(" ".join), NOISE, st.none() | st.integers(), st.integers(0, 200))
def test_any_input_gets_an_answer(command, output, exit_code, limit):
    reading = parse(command, output, exit_code, is_check=True)

    assert reading.verdict != "passed" or not exit_code
    assert len(excerpt(output, limit)) <= limit
    assert signature(output) == signature(output + "\n")


@QUICK
@given(NOISE, NOISE, st.sampled_from(["pytest", "make test", "pytest || true"]))
def test_no_noise_turns_a_failure_into_a_pass(before, after, command):
    assert parse(command, f"{before}\n{FAILED}{after}", 0).verdict == "failed"
