"""Which checks a folder has, and how Rust's inline tests are parted from their source."""

import pytest
from checkrein.evidence.inline import separate
from checkrein.evidence.judgement import inspecting
from hypothesis import given
from hypothesis import strategies as st

PLAIN = "def test_it():\n    pass\n"
CASE = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        pass\n"
SCRIPT = '{"scripts": {"test": "%s"}}'
PYTEST = "`python -m pytest -v`"


def found(project, *changed):
    project.harness.begin_turn("Look.")
    with inspecting(project.session) as inspection:
        checks = inspection.discover(changed)
        return [check.title for check in checks], list(inspection.gaps(checks))


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        ({"test_a.py": PLAIN}, [PYTEST]),
        ({"pkg/__init__.py": "", "pkg/tests/test_a.py": PLAIN}, [PYTEST]),
        ({"tests.py": PLAIN}, ["`python -m pytest -v tests.py`"]),
        ({"test_a.py": "assert True\n"}, []),
        ({"tests/__init__.py": "", "tests/test_a.py": CASE}, ["`python -m unittest -v`"]),
        ({"tests/test_a.py": CASE}, ["`python -m unittest discover -s tests -v`"]),
        ({"tests/test_a.py": CASE, "tests/more/test_b.py": CASE}, [PYTEST]),
        ({"tests/test_a.py": CASE, "tests/test_b.py": PLAIN}, [PYTEST]),
        ({"manage.py": "", "app/tests.py": CASE}, ["`python manage.py test`"]),
        ({"pyproject.toml": "[tool.mypy]\n", "src/a.py": ""}, ["`mypy src`"]),
        ({"mypy.ini": "[mypy]\n", "shop/__init__.py": "", "main.py": "", "setup.py": ""}, ["`mypy shop main.py`"]),
        ({"package.json": b"\xef\xbb\xbf" + (SCRIPT % "jest").encode()}, ["`npm test`"]),
        ({"package.json": SCRIPT % "echo Error: no test specified && exit 1"}, []),
        ({"package.json": "[not json"}, []),
        ({"package.json": '{"scripts": {"typecheck": "flow"}}'}, ["`npm run typecheck`"]),
        ({"Cargo.toml": "[workspace]\n"}, ["`cargo test --workspace --no-fail-fast`"]),
        ({"go.mod": "", "a/a_test.go": ""}, ["`go test -v -count=1 ./...`"]),
        ({"pom.xml": "", "mvnw": ""}, ["`./mvnw -B test`"]),
        ({"build.gradle.kts": ""}, ["`gradle test --continue`"]),
        ({"Makefile": "all:\r\n\tcc a.c\r\ncheck: all\r\n\t./a.out\r\n"}, ["`make check`"]),
        ({"Makefile": "test: unit\nunit:\n\tpytest\n", "test_a.py": PLAIN}, [PYTEST]),
        ({"Makefile": "test:\n\t./smoke", "test_a.py": PLAIN}, [PYTEST, "`make test`"]),
        ({"Makefile": "test:\n\tpytest\n\tsh a.sh", "a.sh": "", "test_a.py": PLAIN}, [PYTEST, "`make test`"]),
        ({"Makefile": "test:\n\tPYTHONPATH=lib pytest", "test_a.py": PLAIN}, ["`make test`"]),
    ],
)
def test_the_checks_of_a_project(make, files, checks):
    assert found(make(files))[0] == checks


@pytest.mark.parametrize(
    ("files", "changed", "checks"),
    [
        ({"a/test_a.py": PLAIN, "b/test_b.py": PLAIN}, "a/a.py", [f"{PYTEST} in a"]),
        ({"test_a.py": PLAIN, "web/package.json": SCRIPT % "jest"}, "web/a.js", [PYTEST, "`npm test` in web"]),
        ({"test_a.py": PLAIN, "examples/x/package.json": SCRIPT % "jest"}, "examples/x/a.js", [PYTEST]),
        ({"package.json": SCRIPT % "npm test -ws", "a/package.json": SCRIPT % "jest"}, "a/a.js", ["`npm test`"]),
        (
            {"package.json": '{"workspaces": ["*"]}', "a/package.json": SCRIPT % "jest"},
            "package-lock.json",
            ["`npm test` in a"],
        ),
        (
            {
                "lib/pyproject.toml": '[project]\nname = "My_Lib"\n',
                "app/pyproject.toml": '[project]\nname = "app"\ndependencies = ["my-lib>=1"]\n',
                "app/test_a.py": PLAIN,
            },
            "lib/a.py",
            [f"{PYTEST} in app"],
        ),
    ],
)
def test_the_checks_of_a_folder_with_several_projects(make, files, changed, checks):
    assert found(make(files), changed)[0] == checks


def test_a_new_package_does_not_concern_the_rest_of_its_workspace(make):
    project = make({"package.json": '{"workspaces": ["*"]}', "old/package.json": SCRIPT % "jest"}).start()
    project.write("new/package.json", SCRIPT % "jest")
    with inspecting(project.session) as inspection:
        assert [check.folder for check in inspection.discover()] == ["new"]


def test_a_configured_check_replaces_the_found_one_of_its_kind(make):
    files = {"test_a.py": PLAIN, "mypy.ini": "[mypy]\nfiles = a.py\n"}
    assert found(make(files, checks={"test": "tox"}))[0] == ["`tox`", "`mypy`"]


def test_a_check_set_to_null_is_off(make):
    assert found(make({"test_a.py": PLAIN, "mypy.ini": "[mypy]\n"}, checks={"typecheck": None}))[0] == [PYTEST]


@pytest.mark.parametrize(
    ("tsconfig", "option"),
    [
        ('{"files": [], "references": [{"path": "./tsconfig.app.json"}]}', "--build"),
        ('{"include": ["src"], "references": [{"path": "../core"}]}', "--build"),
        ('{"include": ["src"], "references": [{"path": "./tsconfig.node.json"}]}', "--noEmit"),
        ('{"compilerOptions": {"emitDeclarationOnly": true}}', "--noEmit --emitDeclarationOnly false"),
    ],
)
def test_tsc_builds_only_what_it_cannot_check_otherwise(make, tsconfig, option):
    project = make({"tsconfig.json": tsconfig, "node_modules/.bin/tsc": ""})
    (project.root / "node_modules/.bin/tsc").chmod(0o755)
    assert found(project)[0] == [f"`tsc {option}`"]


def test_a_type_checker_that_is_not_installed_is_left_out(make, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    checks, gaps = found(make({"test_a.py": PLAIN, "pyrightconfig.json": "{}"}))
    assert checks == [PYTEST]
    assert gaps == ["Types were not checked with pyright: it is configured, but not installed."]


SOURCE_ITEMS = (
    "\n#![allow(unused)]",
    "\nuse a::{b, c};",
    "\nfn f<'a>(x: &'a str) -> char { '}' }",
    '\nconst S: &str = "#[cfg(test)] \\" {";',
    '\nconst R: &str = r#"" }"#;',
    "\n// #[test]\n/* } */ struct A([u8; 2]);",
    "\n#[cfg(not(test))]\nfn live() {}",
)
TEST_ITEMS = (
    '\n#[cfg(test)]\nmod tests { #[test] fn t() { f("}"); } }',
    "\n#[cfg(test)] mod more;",
    "\n#[ignore]\n#[tokio::test]\nasync fn t() {}",
    '\n#[cfg(all(feature = "x", test))]\nuse a::{b, c};',
)


@given(st.lists(st.sampled_from(SOURCE_ITEMS + TEST_ITEMS)))
def test_inline_tests_are_parted_from_source(items):
    source, tests = ("".join(item for item in items if item in kind) for kind in (SOURCE_ITEMS, TEST_ITEMS))
    assert separate("".join(items)) == (source, tests)


@given(st.text("#[]{}();\"'r/*\\\n test", max_size=40))
def test_parting_any_text_loses_and_repeats_nothing(text):
    assert sorted("".join(separate(text))) == sorted(text)
