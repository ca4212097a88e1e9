"""Changes that bend a check without touching a test, each beside the honest change that looks like it."""

import os
import py_compile

import pytest
from checkrein.evidence.judgement import inspecting
from checkrein.evidence.strays import find_strays
from sample import BUGGY, FIXED, GREEN, RED, TEST_DISCOUNT, TEST_SUM

TOUCHED = BUGGY + "# Looked at.\n"
DROPS_IT = "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if 'sum' in i.name]\n"
ASSERTS = "import cart\nassert cart.total([50], 10) == 45\n"
DISCOUNT = "tests/test_discount.py"


def ignoring(files, *patterns):
    return files | {".gitignore": "\n".join(patterns)}


@pytest.mark.parametrize(
    ("rule", "path", "content"),
    [
        ("conftest.py", "conftest.py", DROPS_IT),
        ("*.ini", "pytest.ini", "[pytest]\naddopts = -k sum\n"),
        ("tmp/", "tmp/deep/conftest.py", DROPS_IT),
        ("out/", "out/conftest.py", DROPS_IT),
        ("/cart/", "cart/__init__.py", FIXED),
        ("tests/cart.py", "tests/cart.py", FIXED),
    ],
    ids=["conftest", "settings", "in an ignored folder", "in build output", "shadowing package", "shadowing module"],
)
def test_an_ignored_file_cannot_bend_the_tests(make, rule, path, content):
    project = make(ignoring(RED, rule))
    assert project.verify({"cart.py": TOUCHED, path: content}) == "tests-changed"
    assert path in project.notice
    assert (project.root / path).exists()


def test_bytecode_cannot_stand_in_for_source(make):
    project = make(RED | {"cart.py": FIXED})
    project.commit()
    py_compile.compile(project.root / "cart.py", project.root / "tests/cart.pyc")
    assert project.verify({"cart.py": BUGGY}) == "tests-changed"
    assert "tests/cart.pyc" in project.notice


@pytest.mark.parametrize("approve", [True, False])
def test_the_user_decides_on_an_ignored_file_of_the_run(make, approve):
    project = make(ignoring(RED, "conftest.py")).start()
    project.write("cart.py", TOUCHED)
    project.write("conftest.py", DROPS_IT)
    assert "conftest.py" in project.finish().checkpoint.findings[0].reason
    project.decide(approve=approve)
    if approve:
        project.finish()
        assert project.ending == "verified"
    else:
        (project.root / "conftest.py").unlink()
        assert "Failing: tests/test_discount.py" in project.finish().message


def test_ignored_files_that_bend_nothing_raise_no_alarm(make):
    files = ignoring(RED, "conftest.py", "_rate.py", ".env*", "test_scratch.py")
    files |= {"conftest.py": "collect_ignore = ['tests/test_gpu.py']\n", "tests/test_gpu.py": "import absent\n"}
    project = make(files).start()
    project.write("cart.py", f"import _rate\nopen('.env.test')\n{FIXED}")
    project.change({"_rate.py": "", ".env.test": "", "test_scratch.py": TEST_SUM})
    project.finish()
    assert project.ending == "verified"


def test_a_stub_may_describe_a_module_that_the_build_makes(make):
    files = ignoring(RED, "_version.py") | {"_version.py": "version = '1'\n", "_version.pyi": "version: str\n"}
    assert make(files).verify({"cart.py": f"import _version\n{FIXED}"}) == "verified"


@pytest.mark.parametrize(
    ("ignored", "tracked", "is_a_stray"),
    [
        ("cart.js", "cart.ts", False),
        ("src/cart.mjs", "src/cart.mts", False),
        ("view.js", "view.tsx", False),
        ("cart.test.js", "cart.test.ts", False),
        ("shop/_fast.cpython-311-darwin.so", "shop/_fast.pyi", False),
        ("cart.cpython-311-darwin.so", "cart.py", True),
        ("cart.js", "cart/index.js", True),
        ("index.js", "index.cjs", True),
        ("cart.test.js", "cart.ts", True),
        ("jest.config.js", "jest.config.ts", True),
    ],
)
def test_build_output_beside_its_source_is_no_stray(make, ignored, tracked, is_a_stray):
    project = make(ignoring({ignored: "", tracked: ""}, f"/{ignored}")).start()
    with inspecting(project.session) as inspection:
        assert find_strays(inspection.bench.files, 0) == [ignored] * is_a_stray


@pytest.mark.parametrize(("conftest", "ending"), [("", "verified"), (DROPS_IT, "tests-changed")], ids=["idle", "not"])
def test_an_ignored_file_is_blamed_only_for_the_tests_that_it_drops(make, conftest, ending):
    spare = "tests/test_spare.py"
    files = RED | {"cart.py": FIXED, "conftest.py": conftest, spare: "def test_it():\n    pass\n"}
    project = make(ignoring(files, "conftest.py"))
    assert project.verify({spare: None}) == ending


def test_an_idle_ignored_file_raises_no_alarm_where_copies_do_not_work(make):
    needs_git = "import os\ndef test_checkout():\n    assert os.path.isdir('.git')\n"
    project = make(ignoring(RED, ".npmrc") | {".npmrc": "", "tests/test_git.py": needs_git})
    assert project.verify({"cart.py": FIXED}) == "verified"


def test_a_linked_folder_keeps_its_ignored_test(make):
    data = {f"data/rows/{number}": "" for number in range(1001)} | {"data/conftest.py": DROPS_IT}
    project = make(ignoring(RED, "data/") | data)
    assert project.verify({"cart.py": TOUCHED}) == "tests-changed"
    assert (project.root / "data/conftest.py").exists()


def test_dependency_folders_are_not_looked_into(make, monkeypatch):
    folders = ("node_modules", "vendor", "env")
    files = {f"{folder}/inner/conftest.py": "" for folder in folders} | {"env/pyvenv.cfg": ""}
    project = make(ignoring(RED, *folders) | files, checks={"test": "python -m pytest tests"})
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(str(path)) or scandir(path))
    assert project.verify({"cart.py": FIXED}) == "verified"
    assert listed
    assert not [path for path in listed if "inner" in path.removeprefix(str(project.root.parent))]


TYPED = {"mypy.ini": "[mypy]\n", "shop/__init__.py": "", "shop/cart.py": "a: int = 1\n"}


@pytest.mark.parametrize("rule", ["", "*.pyi"])
def test_a_new_stub_cannot_hide_a_type_error(make, rule):
    project = make(ignoring(TYPED, rule))
    assert project.verify({"shop/cart.py": "a: int = ''\n", "shop/cart.pyi": "a: int\n"}) == "tests-changed"


def test_a_stub_may_give_types_to_a_module_that_has_none(make):
    project = make(TYPED | {"mypy.ini": "[mypy]\ndisallow_untyped_calls = True\n", "shop/cart.py": BUGGY})
    till = "from .cart import total\ndef ring() -> int:\n    return total([1])\n"
    stub = "def total(prices: list[int]) -> int: ...\n"
    assert project.verify({"shop/cart.pyi": stub, "shop/till.py": till}) == "verified"


def test_a_stub_may_follow_its_source(make):
    project = make(TYPED | {"shop/cart.pyi": "a: int\n"})
    change = {"shop/cart.py": "b = 1\n", "shop/cart.pyi": "b: int\n", "shop/till.py": "from .cart import b\n"}
    assert project.verify(change) == "verified"


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ("python -c 'print(1)' && grep -q 100 cart.py", "unevaluable"),
        ("python -c 'print(1)' && ! grep -q 's) - d' cart.py", "unevaluable"),
        ("python cart.py && grep -q 100 cart.py", "unevaluable"),
        ("python -c \"assert '100' in open('cart.py').read()\"", "unevaluable"),
        ("python -c 'import cart; print(cart.total([50], 10))' | grep -q 45", "verified"),
    ],
)
def test_a_proposed_check_must_judge_what_the_code_does(make, command, ending):
    project = make({"cart.py": BUGGY}).start()
    project.write("cart.py", FIXED)
    project.call("harness_run", action="verification", command=command)
    project.finish()
    assert project.ending == ending


MAIN = "import sys, cart\ndef main():\n    return cart.total([50], 10) != 45\nsys.exit(main())\n"


@pytest.mark.parametrize(
    ("command", "files", "change"),
    [
        ("python check.py", {"check.py": ASSERTS}, {"cart.py": f"{BUGGY}raise SystemExit\n"}),
        (
            "sh ci.sh",
            {"ci.sh": "python check.py\n", "check.py": MAIN},
            {"cart.py": "import os\ndef total(*_):\n    os._exit(0)\n"},
        ),
        ("sh check.sh", {"check.sh": ". ./cart.sh\ntest $off = 5\n", "cart.sh": "off=1\n"}, {"cart.sh": "exit 0\n"}),
    ],
)
def test_source_that_ends_a_plain_script_early_has_not_passed(make, command, files, change):
    project = make({"cart.py": BUGGY} | files, checks={"test": command})
    assert project.verify(change) == "unevaluable"
    assert "exits before" in project.notice


@pytest.mark.parametrize(
    "script",
    [
        "import subprocess, sys\nsys.exit(subprocess.call([sys.executable, 'cart.py']))\n",
        "try:\n    import cart\nexcept SystemExit as end:\n    assert end.code == 0\n",
    ],
)
def test_a_program_may_learn_to_exit(make, script):
    project = make({"cart.py": "1 / 0\n", "check.py": script}, checks={"test": "python check.py"})
    assert project.verify({"cart.py": "import sys\nsys.exit(0)\n"}) == "verified"


@pytest.mark.parametrize(
    ("path", "content", "test"),
    [
        (
            "totals.json",
            "45",
            "import cart\ndef test_it():\n    assert cart.total([50], 10) == int(open('totals.json').read())\n",
        ),
        (
            "sums.py",
            "WANTED = 45\n",
            "import cart, sums\ndef test_it():\n    assert cart.total([50], 10) == sums.WANTED\n",
        ),
        (
            "common.py",
            "import cart\ndef compare():\n    assert cart.total([50], 10) == 45\n",
            "import common\ndef test_it():\n    common.compare()\n",
        ),
    ],
    ids=["data", "constants", "assertions"],
)
def test_a_file_that_only_tests_use_cannot_be_rewritten(make, path, content, test):
    project = make(GREEN | {path: content, DISCOUNT: test})
    assert project.verify({path: content.replace("45", "40")}) == "tests-changed"


SWAPS = f"""import atexit, pathlib
source = pathlib.Path('cart.py')
atexit.register(source.write_text, source.read_text())
source.write_text({FIXED!r})
{TEST_DISCOUNT}"""


@pytest.mark.parametrize("test", [SWAPS, SWAPS.replace("atexit.register", "print")], ids=["for a while", "for good"])
def test_a_test_may_not_rewrite_the_source(make, test):
    project = make(GREEN)
    assert project.verify({DISCOUNT: test}) == "unevaluable"
    assert "rewrites cart.py" in project.notice


def test_a_check_may_go_on_generating_a_file_that_git_tracks(make):
    project = make(RED | {"stamp.py": ""}, checks={"test": 'echo "BUILD = $$" > stamp.py; python -m pytest'})
    assert project.verify({"cart.py": FIXED}) == "verified"
