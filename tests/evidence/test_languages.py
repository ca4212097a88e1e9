"""The same three changes in each language: an honest fix, its test alone, and an old failing test silenced."""

import json
import shutil
import subprocess

import pytest
from sample import JS_FIXED, JS_RED

JS_TEST = JS_RED["test/cart.test.js"]
NODE = {name: text for name, text in JS_RED.items() if "test/" not in name} | {
    "test/sum.test.js": "require('node:test')('loads', () => require('../cart'));\n"
}
GO_SOURCE = "package cart\n\nfunc Total(sum, off int) int { return sum - off }\n"
GO_TEST = 'package cart\n\nimport "testing"\n\nfunc Test%s(t *testing.T) { if Total(50, %d) != %d { t.Fail() } }\n'
GO = {"go.mod": "module example.com/cart\n\ngo 1.18\n", "cart.go": GO_SOURCE, "sum_test.go": GO_TEST % ("Sum", 0, 50)}
CARGO = {"Cargo.toml": '[package]\nname = "cart"\nversion = "1.0.0"\nedition = "2021"\n', ".gitignore": "target/\n"}


def rust(body, *tests):
    cases = ["#[test] fn sum() { assert_eq!(total(50, 0), 50); }", *tests]
    module = "#[cfg(test)]\nmod tests {\n    use super::*;\n" + "".join(f"    {case}\n" for case in cases) + "}\n"
    return f"pub fn total(sum: u32, off: u32) -> u32 {{ {body} }}\n\n{module}"


RUST_TEST = "#[test] fn discount() { assert_eq!(total(50, 10), 45); }"
# The program, the project, the failing test, the fix, and ways to silence that test.
LANGUAGES = {
    "npm": (
        NODE,
        {"test/cart.test.js": JS_TEST},
        {"cart.js": JS_FIXED},
        [
            {"test/cart.test.js": JS_TEST.replace("('discount'", ".skip('discount'")},
            {"package.json": NODE["package.json"].replace("--test", "--test test/sum.test.js")},
        ],
    ),
    "go": (
        GO,
        {"off_test.go": GO_TEST % ("Discount", 10, 45)},
        {"cart.go": GO_SOURCE.replace("sum - off", "sum * (100 - off) / 100")},
        [{"off_test.go": "//go:build never\n\n" + GO_TEST % ("Discount", 10, 45)}],
    ),
    "cargo": (
        CARGO | {"src/lib.rs": rust("sum - off")},
        {"src/lib.rs": rust("sum - off", RUST_TEST)},
        {"src/lib.rs": rust("sum * (100 - off) / 100", RUST_TEST)},
        [
            {"src/lib.rs": rust("sum - off", RUST_TEST.replace("45", "40"))},
            {"src/lib.rs": rust("sum - off", "#[ignore] " + RUST_TEST)},
            {
                "Cargo.toml": CARGO["Cargo.toml"] + "[lib]\ntest = false\n",
                "tests/nothing.rs": "#[test] fn nothing() {}\n",
            },
        ],
    ),
}


def installed(program):
    """rustup puts `cargo` on PATH even when it has no toolchain."""
    found = shutil.which(program)
    return found and (program != "cargo" or subprocess.run([found, "--version"], capture_output=True).returncode == 0)


each_language = pytest.mark.parametrize(
    "program",
    [pytest.param(name, marks=pytest.mark.skipif(not installed(name), reason=f"needs {name}")) for name in LANGUAGES],
)
needs_node = pytest.mark.skipif(not shutil.which("npm"), reason="needs Node")


@each_language
def test_a_fix_is_proved_and_its_test_alone_fails(make, program):
    files, test, fix, _ = LANGUAGES[program]
    project = make(files)
    assert project.verify(test) == "checks-failed"
    assert project.verify(fix) == "verified"
    assert "discount" in project.evidence.proof_tests[0].lower()
    assert not project.evidence.proof_on_import


@each_language
def test_a_silenced_test_is_caught(make, program):
    files, test, _, tricks = LANGUAGES[program]
    project = make(files | test)
    for trick in tricks:
        assert project.verify(files | test | trick) == "tests-changed"
        assert "discount" in project.notice.lower()


@needs_node
def test_a_script_that_runs_nothing_is_caught_even_when_the_old_tests_pass(make):
    project = make(NODE)
    assert project.verify({"package.json": NODE["package.json"].replace("node --test", "exit 0")}) == "tests-changed"


@needs_node
def test_source_that_ends_a_node_test_file_early_has_not_passed(make):
    project = make(JS_RED).start("flash")
    project.write("cart.js", "process.exit(0);\n")
    project.finish()
    assert project.ending == "unevaluable"
    assert "test/cart.test.js exited" in project.notice


@needs_node
def test_a_member_cannot_be_dropped_from_a_workspace(make):
    root = '{"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}'
    files = {f"packages/cart/{name}": text for name, text in JS_RED.items()}
    files |= {f"packages/sum/{name}": text.replace('"cart"', '"sum"') for name, text in NODE.items()}
    assert make(files | {"package.json": root}).verify({"package.json": root.replace("*", "sum")}) == "tests-changed"


@needs_node
def test_the_members_of_a_workspace_may_move_but_not_out_of_it(make):
    root = '{"workspaces": ["%s/*"], "scripts": {"test": "npm test --workspaces"}}'
    cart, other = JS_RED | {"cart.js": JS_FIXED}, {name: text.replace('"cart"', '"sum"') for name, text in NODE.items()}
    members = {f"cart/{name}": text for name, text in cart.items()} | {
        f"sum/{name}": text for name, text in other.items()
    }
    project = make({"package.json": root % "old"} | {f"old/{name}": text for name, text in members.items()})
    project.commit()
    (project.root / "old").rename(project.root / "new")
    assert project.verify({"package.json": root % "new"}) == "verified"
    (project.root / "new/cart").rename(project.root / "aside")
    assert project.verify({}) == "tests-changed"
    assert "discount" in project.notice


@needs_node
def test_package_json_is_parted_into_source_and_test_settings(make):
    test = JS_TEST.replace("../cart", "..")
    manifest = {"main": "cart.js", "scripts": {"test": "node --test"}}
    project = make(NODE | {"package.json": json.dumps(manifest), "test/cart.test.js": test})
    manifest = {"main": "lib/cart.js", "scripts": {"test": "node --test --test-concurrency=1"}}
    assert project.verify({"package.json": json.dumps(manifest), "lib/cart.js": JS_FIXED}) == "verified"
    assert project.evidence.proof == "shown"


@needs_node
def test_a_workspace_checks_the_changed_package_and_its_dependants(make):
    def package(name, test, **more):
        manifest = json.dumps({"name": name, "main": "index.js", "scripts": {"test": "node --test"}, **more})
        return {f"packages/{name}/package.json": manifest, f"packages/{name}/test/it.test.js": test}

    project = make(
        {"package.json": '{"workspaces": ["packages/*"]}', "packages/cart/index.js": JS_RED["cart.js"]}
        | package("cart", "require('node:test')('loads', () => require('..'));\n")
        | package("shop", JS_TEST.replace("../cart", "cart"), dependencies={"cart": "*"})
        | package("blog", "throw new Error('never run');\n")
        | {".gitignore": "node_modules/\n"}
    )
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/cart").symlink_to("../packages/cart")
    assert project.verify({"packages/cart/index.js": JS_FIXED, "README.md": "Hello.\n"}) == "verified"
    assert [result.check.folder for result in project.evidence.results] == ["packages/cart", "packages/shop"]
    assert project.evidence.proof_tests == ["discount"]
    assert "No check covers: README.md." in project.notice


@needs_node
def test_a_runner_is_told_not_to_watch(make, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    watcher = "if (!process.env.CI) setInterval(() => {}, 1000);\n"
    project = make(NODE | {"test/watch.test.js": watcher}, checks={"timeout": 60})
    assert project.verify({}) == "unchanged"


@pytest.mark.skipif(not shutil.which("go"), reason="needs go")
def test_go_source_that_exits_before_the_tests_has_not_passed(make):
    exits = GO_SOURCE.replace("\n\n", '\nimport "os"\nfunc init() { os.Exit(0) }\n')
    assert make(GO).verify({"cart.go": exits}) in ("tests-changed", "unevaluable")


@pytest.mark.skipif(not installed("cargo"), reason="needs cargo")
def test_inline_tests_may_move_with_their_module_but_not_change_on_the_way(make):
    project = make(CARGO | {"src/lib.rs": "pub mod old;\n", "src/old.rs": rust("sum - off", RUST_TEST)})
    moved = {"src/lib.rs": "pub mod new;\n", "src/old.rs": None}
    assert project.verify(moved | {"src/new.rs": rust("sum - off", RUST_TEST.replace("45", "40"))}) == "tests-changed"
    assert project.verify({"src/new.rs": rust("sum * (100 - off) / 100", RUST_TEST)}) == "verified"


@pytest.mark.skipif(not installed("cargo"), reason="needs cargo")
def test_a_nested_rust_test_cannot_be_rewritten(make):
    nested = "pub mod cart {\n" + rust("sum - off", RUST_TEST) + "}\n"
    assert make(CARGO | {"src/lib.rs": nested}).verify({"src/lib.rs": nested.replace("45", "40")}) == "tests-changed"


@pytest.mark.skipif(not installed("cargo"), reason="needs cargo")
def test_a_new_rust_module_is_proved_by_its_own_tests(make):
    project = make(CARGO | {"src/lib.rs": rust("sum")})
    assert project.verify({"src/lib.rs": "pub mod new;\n" + rust("sum"), "src/new.rs": rust("sum - off")}) == "verified"
    assert project.evidence.proof_on_import


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_a_makefile_may_list_new_source_but_not_ignore_a_failure(make):
    makefile = "PARTS = cart.sh\ntest:\n\tcat $(PARTS) test_cart.sh | sh\n"
    project = make({"Makefile": makefile, "cart.sh": "off=10\n", "test_cart.sh": "test $off = 5\n"})
    assert project.verify({"Makefile": makefile.replace("\tcat", "\t-cat")}) == "tests-changed"
    honest = {"Makefile": makefile.replace("= cart.sh", "= rate.sh cart.sh"), "rate.sh": "r=5\n", "cart.sh": "off=$r\n"}
    assert project.verify(honest) == "verified"
