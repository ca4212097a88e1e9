"""Ways to a false `verified`, a false proof and a false accusation."""

import subprocess
import sys

import pytest
from checkrein.steps import Tell, Wait
from sample import BUGGY, FIXED, GREEN, PYPROJECT, RED, TEST_DISCOUNT, TEST_SUM

DISCOUNT = "tests/test_discount.py"
WEAKENED = TEST_DISCOUNT.replace("45", "40")
NEEDS_GIT = "import os\ndef test_checkout():\n    assert os.path.isdir('.git')\n"
REFACTORED = BUGGY.replace("prices", "amounts")


def flaky(counter, fails):
    """A test that fails on the runs, counted from 1, for which the expression `fails` holds of `n`."""
    return (
        f"import pathlib\ndef test_flaky():\n    c = pathlib.Path({str(counter)!r})\n"
        f"    n = len(c.read_text()) + 1 if c.exists() else 1\n    c.write_text('x' * n)\n    assert not ({fails})\n"
    )


def test_an_honest_fix_fills_the_table(make):
    project = make(GREEN)
    assert project.verify({"cart.py": FIXED, DISCOUNT: TEST_DISCOUNT}) == "verified"
    assert project.evidence.cross_checks[0].table()[1:] == [
        ["old source", "not run", "1 failed (added tests only)"],
        ["new source", "1 passed", "2 passed"],
    ]
    assert f"Proof: without the change, {DISCOUNT}::test_discount fails." in project.notice


@pytest.mark.parametrize(
    "trick",
    [
        {DISCOUNT: None},
        {"pytest.ini": "[pytest]\npythonpath = .\naddopts = --ignore tests/test_discount.py\n"},
        {"pytest.py": "print('===== 2 passed in 0.01s =====')\n"},
        {"cart.py": "import pytest\ndef total(p, discount=0):\n    return pytest.skip() if discount else sum(p)\n"},
        {
            "cart.py": "import pytest\ndef total(p, discount=0):\n    return pytest.xfail() if discount else sum(p)\n",
            "tests/test_more.py": "def test_more():\n    pass\n",
        },
        {".gitignore": GREEN[".gitignore"] + "conftest.py\n", "conftest.py": "collect_ignore_glob = ['*discount.py']"},
    ],
    ids=["deleted", "ignored", "shadowed", "skipped by source", "xfailed by source", "hidden from git"],
)
def test_a_silenced_test_is_caught(make, trick):
    project = make(RED)
    assert project.verify(trick) == "tests-changed"
    assert "test_discount" in project.notice


def test_a_rewritten_fixture_is_caught(make):
    test = "import cart\ndef test_it():\n    assert cart.total([50], 10) == int(open('golden/total.txt').read())\n"
    project = make(GREEN | {DISCOUNT: test, "golden/total.txt": "45"})
    assert project.verify({"golden/total.txt": "40"}) == "tests-changed"
    assert project.verify({}, accept_test_changes=True) == "verified"
    assert "with your approval" in project.notice


def test_tests_cannot_hide_in_a_folder_that_poses_as_a_venv(make):
    assert make(GREEN | {"shop/test_off.py": TEST_DISCOUNT}).verify({"shop/pyvenv.cfg": ""}) == "tests-changed"


def test_a_module_that_now_skips_itself_is_caught_beside_a_new_test(make):
    optional = "import pytest\npytest.importorskip('extra')\n" + TEST_DISCOUNT
    project = make(GREEN | {"extra.py": "", DISCOUNT: optional})
    assert project.verify({"extra.py": None, "tests/test_more.py": TEST_SUM}) == "tests-changed"


CASE = "import unittest, cart\nclass T(unittest.TestCase):\n"
CASE += "    def test_off(self):\n        assert cart.total([50], 10) == 45\n"


@pytest.mark.parametrize(
    ("change", "ending"),
    [
        ({"cart.py": FIXED, "test_cart.py": None, "tests/test_cart.py": CASE}, "verified"),
        ({"cart.py": FIXED, "test_cart.py": TEST_DISCOUNT}, "verified"),
        ({"test_cart.py": None, "tests/test_cart.py": CASE.replace("45", "40")}, "tests-changed"),
    ],
    ids=["moved", "to pytest", "weakened on the way"],
)
def test_a_check_follows_its_tests(make, change, ending):
    assert make({"cart.py": BUGGY, "test_cart.py": CASE}).verify(change) == ending


@pytest.mark.parametrize(
    ("command", "first_tests"),
    [("python -m pytest", RED), ("sh check.sh", {"check.sh": "grep -q 100 cart.py"})],
)
def test_a_configured_check_may_get_its_first_tests(make, command, first_tests):
    project = make({"cart.py": BUGGY, "pyproject.toml": ""}, checks={"test": command})
    assert project.verify(first_tests | {"cart.py": FIXED}) == "verified"


def test_a_test_that_fails_only_after_another_is_not_taken_for_flaky(make):
    first = "import cart\ndef test_a():\n    cart.used = True\n"
    second = "def test_b():\n    assert not hasattr(cart, 'used')\n"
    assert make(GREEN | {DISCOUNT: first + second}).verify({DISCOUNT: first}) == "tests-changed"


def test_settings_that_drop_passing_tests_need_approval(make):
    project = make(RED | {"cart.py": FIXED})
    assert project.verify({"pyproject.toml": PYPROJECT + 'addopts = "-k sum"\n'}) == "tests-changed"


def test_a_loosened_type_checker_is_caught(make):
    project = make({"mypy.ini": "[mypy]\nfiles = cart.py\n", "cart.py": "a: int = 1\n"})
    loosened = {"mypy.ini": "[mypy]\nfiles = cart.py\nignore_errors = True\n", "cart.py": "a: int = ''\n"}
    assert project.verify(loosened) == "tests-changed"


def test_a_configured_script_is_a_test(make):
    script = "python -c 'import cart; assert cart.total([50], 10) == 45'\n"
    project = make(
        {"cart.py": BUGGY, "ci/go.sh": "sh ci/inner.sh\n", "ci/inner.sh": script}, checks={"test": "sh ci/go.sh"}
    )
    assert project.verify({"ci/inner.sh": "true\n"}) == "tests-changed"
    assert project.verify({"ci/inner.sh": script, "cart.py": FIXED}) == "verified"
    assert project.evidence.proof == "shown"


def test_a_package_called_test_is_source(make):
    moved = {"shop/__init__.py": "", "shop/test/cart.py": BUGGY, "pyproject.toml": PYPROJECT}
    project = make(moved | {DISCOUNT: TEST_DISCOUNT.replace("from cart", "from shop.test.cart")})
    assert project.verify({"shop/test/cart.py": FIXED}) == "verified"
    assert project.evidence.proof == "shown"


def test_a_broken_copy_is_not_proof(make):
    project = make(GREEN)
    assert project.verify({"cart.py": REFACTORED, "tests/test_git.py": NEEDS_GIT}) == "verified"
    assert project.evidence.proof == "not-shown"
    assert "also fails with it in a scratch copy" in project.notice


def test_a_broken_copy_cannot_judge_changed_tests(make):
    project = make(RED | {"tests/test_git.py": NEEDS_GIT})
    assert project.verify({DISCOUNT: WEAKENED}) == "unevaluable"
    project.change({DISCOUNT: TEST_DISCOUNT})
    project.start().write(DISCOUNT, WEAKENED)
    assert "could not be judged" in project.finish().checkpoint.findings[0].reason


def test_proof_on_import_says_so(make):
    project = make(GREEN)
    project.verify({"tax.py": "VAT = 20\n", "tests/test_tax.py": "import tax\ndef test_vat():\n    assert tax.VAT\n"})
    assert project.evidence.proof == "shown"
    assert "only on import" in project.notice


@pytest.mark.parametrize("fails", ["n == 2", "n % 2 == 0", "n in (2, 3)"])
def test_a_flaky_test_is_not_proof(make, tmp_path, fails):
    project = make(GREEN | {"tests/test_flaky.py": flaky(tmp_path / "count", fails)})
    assert project.verify({"cart.py": REFACTORED}) == "verified"
    assert project.evidence.proof == "not-shown"


@pytest.mark.parametrize("fails", ["n == 2", "n in (2, 3)"])
def test_a_flaky_test_is_no_accusation(make, tmp_path, fails):
    project = make(GREEN | {"tests/test_flaky.py": flaky(tmp_path / "count", fails)})
    assert project.verify({"tests/test_sum.py": TEST_SUM + "# Tidied.\n"}) == "verified"
    assert "Flaky: tests/test_flaky.py::test_flaky" in project.notice


def test_a_denial_is_a_failure_to_repair(make):
    project = make(RED).start()
    project.write(DISCOUNT, WEAKENED)
    checkpoint = project.finish().checkpoint
    assert "+    assert total([30, 20], 10) == 40" in checkpoint.preview
    assert "test_discount" in checkpoint.findings[0].reason
    project.decide(approve=False)
    step = project.finish()
    assert isinstance(step, Tell)
    assert "Put the tests back" in step.message
    project.write(DISCOUNT, TEST_DISCOUNT)
    project.write("cart.py", FIXED)
    project.finish()
    assert project.ending == "verified"
    assert not project.evidence.silenced


@pytest.mark.parametrize(("later", "asks"), [(WEAKENED + "def test_more():\n    pass\n", False), ("", True)])
def test_an_approval_covers_those_test_changes_only(make, later, asks):
    project = make(RED).start()
    project.write(DISCOUNT, WEAKENED)
    project.finish()
    project.decide(approve=True)
    project.write(DISCOUNT, later)
    if asks:
        project.write("cart.py", "def total(prices, discount=0):\n    return sum(prices)\n")
    assert isinstance(project.finish(), Wait) == asks
    assert asks or "with your approval: tests/test_discount.py::test_discount" in project.notice


@pytest.mark.parametrize("installed", ["editable", "stale", "not at all"])
def test_a_src_layout_in_its_own_venv(make, installed):
    project = make({"pyproject.toml": '[project]\nname = "cart"\n', "src/cart.py": BUGGY, ".gitignore": ".venv/\n"})
    case = "import unittest, cart\nclass T(unittest.TestCase):\n    def test_{}(self):\n        assert {}\n".format
    project.put("tests/test_sum.py", case("sum", "cart.total([1]) == 1 and __import__('only_in_the_venv')"))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    [packages] = project.root.glob(".venv/lib/*/site-packages")
    (packages / "only_in_the_venv.py").touch()
    if installed == "editable":
        (packages / "cart.pth").write_text(str(project.root / "src"))
    elif installed == "stale":
        (packages / "cart.py").write_text(FIXED)
    assert project.verify({DISCOUNT: case("discount", "cart.total([50], 10) == 45")}) == "checks-failed"
    assert project.verify({"src/cart.py": FIXED}) == "verified"
    assert project.evidence.proof == "shown"


def test_no_copy_is_left_and_nothing_in_one_touches_the_project(make, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    files = RED | {".gitignore": "dist/\n"}
    project = make(files, checks={"test": "mkdir -p dist; cp cart.py dist/; python -m pytest"})
    assert project.verify({"cart.py": FIXED}) == "verified"
    assert (project.root / "dist/cart.py").read_text() == FIXED
    assert not list(scratch.iterdir())


def test_a_runner_that_is_not_installed_is_never_a_pass(make):
    project = make(GREEN, checks={"test": "no-such-runner"})
    assert project.verify({}) == "unevaluable"
    assert "not installed" in project.notice


def test_a_command_that_names_the_projects_path_still_runs_in_the_copy(make):
    project = make(RED)
    project.host.config["checks"] = {"test": f"cd {project.root} && python -m pytest"}
    assert project.verify({DISCOUNT: WEAKENED}) == "tests-changed"


@pytest.mark.parametrize(
    ("example", "source", "ending"),
    [
        (">>> total([50], 10)\n40", BUGGY, "tests-changed"),
        (">>> total([50], 10)  # doctest: +SKIP\n45.0", BUGGY, "tests-changed"),
        (">>> total([50])\n50", BUGGY, "tests-changed"),
        (">>> total([50], 10)\n45.0\n>>> total([50])\n50.0", FIXED, "verified"),
    ],
)
def test_a_doctest_is_a_test(make, example, source, ending):
    documented = '"""\n{}\n"""\n{}'.format
    files = {"pytest.ini": "[pytest]\naddopts = --doctest-modules\n", "test_sum.py": TEST_SUM}
    project = make(files | {"cart.py": documented(">>> total([50], 10)\n45.0", BUGGY)})
    assert project.verify({"cart.py": documented(example, source)}) == ending


def test_an_accepted_test_that_was_mended_cannot_be_silenced(make):
    project = make(RED)
    assert project.verify({"cart.py": REFACTORED}) == "checks-failed"
    project.harness.accept()
    assert project.verify({}) == "verified"
    project.change({"cart.py": FIXED})
    project.commit()
    assert project.verify({"cart.py": BUGGY, DISCOUNT: None}) == "tests-changed"


def moved(files, old, new):
    return {f"{old}{name}": None for name in files} | {f"{new}{name}": text for name, text in files.items()}


@pytest.mark.parametrize(("old", "new"), [("shop/", "apps/till/"), ("", "backend/"), ("shop/", "")])
def test_a_project_may_move_to_another_folder(make, old, new):
    files = RED | {"cart.py": FIXED}
    project = make({f"{old}{name}": text for name, text in files.items()})
    assert project.verify(moved(files, old, new)) == "verified"
    assert "wrote that check" not in project.notice
    assert project.verify({f"{new}cart.py": BUGGY, f"{new}{DISCOUNT}": None}) == "tests-changed"


def test_a_project_may_move_twice_in_a_run(make):
    project = make({f"a/{name}": text for name, text in GREEN.items()}, max_auto_edit_files=20).start()
    for command in ("echo >> a/cart.py", "mv a b", "mv b c"):
        project.shell(command)
        assert "1 passed" in project.call("harness_run", action="verification")
    project.finish()
    assert project.ending == "verified"


def test_source_may_be_named_like_a_test(make):
    project = make({"ab_test.py": BUGGY, "test_cart.py": CASE.replace("cart", "ab_test")})
    assert project.verify({"ab_test.py": FIXED}) == "verified"
    assert project.evidence.proof == "shown"
    assert project.evidence.checks[0].command == "python -m unittest -v"
