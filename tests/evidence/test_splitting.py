"""Which side of the cross-check a changed file is put on."""

import pytest
from checkrein.evidence import usage
from checkrein.evidence.files import Files
from checkrein.evidence.judgement import inspecting
from checkrein.evidence.splitting import Split
from checkrein.records.evidence import Check

TEST = "def test_it():\n    pass\n"
SHOP = {"cart.py": "", "test_all.py": "import cart, rates\nopen('rates.json')\nglob('cases/*')\n"}


def sides(project, command, path, kind="test"):
    project.start().write(path, "Another text.\n")
    with inspecting(project.session) as inspection:
        split = Split(Check(kind=kind, command=command), inspection.bench.base, inspection.bench.files)
        return {"tests": split.tests, "source": split.source}


@pytest.mark.parametrize(
    ("command", "path", "files"),
    [
        ("pytest", "testutils.py", {}),
        ("go test", "internal/testutil/same.go", {}),
        ("pytest", "expected.json", {}),
        ("pytest", "shop/extras.py", {"conftest.py": "pytest_plugins = ['shop.extras']"}),
        ("pytest checks/cart.py", "checks/cart.py", {"checks/cart.py": TEST}),
        ("python -m selfcheck", "selfcheck.py", {}),
        ("make test", "run.py", {"Makefile": "test:\n\t$(PYTHON) run.py\n"}),
        ("make test", "rules.mk", {"Makefile": "include rules.mk\ntest:\n\t$(RUN)\n"}),
        ("python check.py | grep ok", "check.py", {}),
        ("CI=1 timeout 9 ./ci", "ci", {}),
        ("sh ci/all.sh", "ci/one.sh", {"ci/all.sh": 'sh "$(dirname "$0")/one.sh"\n'}),
        ("for each in ci/*.sh; do sh $each || exit 1; done", "ci/one.sh", {}),
        ("pytest", "cases/one.txt", SHOP),
        ("pytest", "aaa_test.py", {"aaa_test.py": "import cart\ncart.total = max\n"}),
        ("pytest", "test_rows.py", {"test_all.py": "import test_rows\n"}),
        ("cargo test", "src/cases.rs", {"src/lib.rs": "#[cfg(test)]\nmod cases;\n"}),
    ],
)
def test_taken_for_tests(make, command, path, files):
    assert sides(make({path: ""} | files), command, path) == {"tests": [path], "source": []}


@pytest.mark.parametrize(
    ("command", "path", "files"),
    [
        ("pytest", "expected_value.py", {}),
        ("pytest", "db.py", {"db.py": "def connect():\n    pass\ndef test_connection():\n    pass\n"}),
        ("npm test", "cart.js", {"cart.js": "exports.items = ['tape'];\n"}),
        ("pytest", "rates.json", SHOP | {"cart.py": "open(f'{name}/rates.json')"}),
        ("go test", "rates.json", SHOP | {"cart.go": "//go:embed rates.json"}),
        ("pytest", "cases/one.txt", SHOP | {"cart.py": "Path('cases').iterdir()"}),
        ("pytest", "rates.json", {"cart.py": "", "test_all.py": "open('rates.json')"}),
        ("pytest", "rates.py", SHOP | {"cart.py": "from rates import VAT"}),
        ("pytest", "rates.py", SHOP | {"test_rates.py": "import rates"}),
        ("pytest", "rates.py", SHOP | {"rates.py": "def vat(a, b):\n    assert len(a) == len(b)\n    return 1\n"}),
        ("npm test", "ab-test.js", {"cart.js": "require('./ab-test');"}),
        ("mvn test", "src/main/java/ABTest.java", {}),
        ("python -m cart", "cart.py", {}),
        ("sh check.sh", "cart.py", {"check.sh": '[ "$(python cart.py)" = 45 ]\n'}),
        ("bash check.sh", "cart.sh", {"check.sh": "source ./cart.sh\n[ $off = 5 ]\n"}),
        ("make test", "cart.py", {"Makefile": "test:\n\tpython cart.py | diff - expected.txt\n"}),
        ("make test", "cart.c", {"Makefile": "test:\n\tcc -c cart.c\n"}),
    ],
)
def test_taken_for_source(make, command, path, files):
    assert sides(make({path: ""} | files), command, path) == {"tests": [], "source": [path]}


@pytest.mark.parametrize("path", ["rates.json", "shop/ab_test.py"])
def test_a_large_project_is_not_read_whole(make, monkeypatch, path):
    far = {f"far/module_{number}.py": "" for number in range(20)}
    project = make(SHOP | far | {path: "", "shop/till.py": "import ab_test\n"})
    read, text = set(), Files.text
    monkeypatch.setattr(usage, "MAX_FILES_READ", 5)
    monkeypatch.setattr(Files, "text", lambda files, each: read.add(each) or text(files, each))
    assert sides(project, "pytest", path) == {"tests": [], "source": [path]}
    assert len(read & far.keys()) < 5


def test_the_settings_that_a_tsconfig_extends_steer_the_type_check(make):
    project = make({"shared/base.json": '{"compilerOptions": {"strict": true}}'})
    assert sides(project, "tsc", "shared/base.json", "typecheck")["tests"] == ["shared/base.json"]
