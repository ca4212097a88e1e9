"""`ui-renders` against real servers on loopback, with a real Chromium and with none."""

import json
import shutil
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from checkrein.steps import Wait
from checkrein.ui_check import chromium
from checkrein.ui_check.check import ui_renders
from checkrein.ui_check.discovery import Launch, discover
from support import Driver

SERVE = f"{sys.executable} -m http.server 0 --bind 127.0.0.1"
SHELL = '<title>Cart</title><div id="root"></div>'
FILL = "<script>root.textContent = 'Two items'</script>"

needs_chromium = pytest.mark.skipif(not any(map(shutil.which, chromium.PROGRAMS)), reason="Chromium is not installed")
needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")


@pytest.fixture
def no_browser(monkeypatch):
    monkeypatch.setattr(chromium, "PROGRAMS", ())


@pytest.fixture
def server():
    """Already running. It answers each path in `pages` with a status, a body and a redirect's target."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, location = running.pages[self.path]
            self.send_response(status)
            self.send_header("Content-Type", "text/html")
            self.send_header("Location", location)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.url = f"http://127.0.0.1:{running.server_port}/"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


def started(base, files, timeout=60, **ui):
    driver = Driver(base, files, checks={"ui": ui, "timeout": timeout})
    driver.harness.start("Show the cart.", "standard")
    return driver


def verdict(driver):
    blockers = ui_renders(driver.session)
    return (blockers[0].kind, blockers[0].advice) if blockers else ("passed", "")


def answers(url):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(url.split(":")[2].strip("/")))) == 0


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        ("<h1>Your cart</h1>", "passed"),
        ("<p>Your cart</p>" + FILL, "passed"),
        (SHELL, "failure"),
        ("\ufeff<style>p { color: red }</style>\r\n&nbsp;", "failure"),
        (SHELL + "<noscript>Turn JavaScript on.</noscript>" + FILL, "unevaluable"),
    ],
)
def test_with_no_browser_the_markup_decides(tmp_path, no_browser, html, kind):
    driver = started(tmp_path, {"index.html": html}, start=SERVE)
    assert verdict(driver)[0] == kind
    assert driver.summary.rendering.screenshot is None
    assert not answers(driver.summary.rendering.url)


@needs_chromium
@pytest.mark.browser
@pytest.mark.parametrize(
    ("html", "kind", "evidence"),
    [
        (SHELL + FILL, "passed", ""),
        (SHELL + "<script>alert('hi'); setTimeout(() => root.append('Late'), 1200)</script>", "passed", ""),
        (SHELL + "<script>root.attachShadow({mode: 'open'}).append('Inside')</script>", "passed", ""),
        (SHELL + "<p hidden>Unseen</p><script>let nothing</script>", "failure", "renders nothing"),
        ("<h1>Cart</h1><script>null.total</script>", "failure", "TypeError"),
        ("<h1>Cart</h1><script>Promise.reject(new Error('no prices'))</script>", "failure", "no prices"),
        ("<p>Loading</p><script type=module src=/missing.js></script>", "failure", "missing.js"),
        (SHELL + "<script src=http://cdn.invalid/vue.js></script><script>Vue.go()</script>", "unevaluable", "vue.js"),
    ],
)
def test_the_browser_sees_what_scripts_do(tmp_path, html, kind, evidence):
    driver = started(tmp_path, {"index.html": html}, start=SERVE)
    found, advice = verdict(driver)
    assert (found, evidence in advice) == (kind, True), advice
    assert (driver.chat.folder("outputs") / driver.summary.rendering.screenshot).read_bytes().startswith(b"\x89PNG")


def test_a_browser_that_cannot_start_gives_no_pass_to_a_shell(tmp_path, monkeypatch):
    monkeypatch.setattr(chromium, "PROGRAMS", ("false",))
    kind, advice = verdict(started(tmp_path, {"index.html": SHELL + FILL}, start=SERVE))
    assert (kind, "Chromium failed" in advice) == ("unevaluable", True)


@pytest.mark.parametrize(
    ("pages", "kind", "cause"),
    [
        ({"/": (302, "", "/shop"), "/shop": (200, "Cart", "")}, "passed", ""),
        ({"/": (500, "No database", "")}, "failure", "No database"),
        ({"/": (302, "", "/")}, "failure", "redirects without end"),
        ({"/": (302, "", "http://login.invalid/")}, "unevaluable", "another host"),
    ],
)
def test_a_running_server_is_used_directly_and_left_running(
    tmp_path, monkeypatch, no_browser, server, pages, kind, cause
):
    monkeypatch.setenv("http_proxy", "http://proxy.invalid")
    server.pages = pages
    found, advice = verdict(started(tmp_path, {}, url=server.url, start="exit 1"))
    assert (found, cause in advice) == (kind, True)
    assert answers(server.url)


@pytest.mark.parametrize(
    ("ui", "kind", "cause"),
    [
        ({}, "unevaluable", "checks.ui.start"),
        ({"url": "localhost:5173"}, "unevaluable", "checks.ui.url"),
        ({"url": "http://localhost:port"}, "unevaluable", "checks.ui.url"),
        ({"start": "sleep 60"}, "unevaluable", "checks.timeout"),
        ({"start": "no-such-server"}, "unevaluable", "checks.ui.start"),
        ({"start": "echo bad import; exit 3"}, "failure", "bad import"),
    ],
)
def test_no_page_names_its_cause(tmp_path, ui, kind, cause):
    found, advice = verdict(started(tmp_path, {}, timeout=2, **ui))
    assert (found, cause in advice) == (kind, True), advice


def test_the_same_fault_on_another_port_is_the_same_evidence(tmp_path, no_browser):
    driver = started(tmp_path, {"index.html": SHELL}, start=SERVE)
    assert ui_renders(driver.session)[0].identity == ui_renders(driver.session)[0].identity


def test_the_servers_own_error_is_shown_and_tells_faults_apart(tmp_path, no_browser):
    driver = started(tmp_path, {"index.html": SHELL}, start=f"cat log.txt; {SERVE}")
    blockers = []
    for error in ("Unexpected token (3:1)", "Unterminated string (7:2)"):
        driver.put("log.txt", f"Error: {error}\n" + "    at parse (/app/node_modules/parser.js:1:1)\n" * 200)
        blockers += ui_renders(driver.session)
        assert error in blockers[-1].advice
    assert blockers[0].identity != blockers[1].identity


def test_the_package_that_the_run_worked_in_is_found(tmp_path):
    manifest = b"\xef\xbb\xbf" + json.dumps({"scripts": {"start": "x", "dev": "y"}}).encode()
    root = Driver(tmp_path, {"package.json": "{}", "a/package.json": manifest, "b/package.json": manifest}).root
    assert discover(root, ["b/src/App.jsx"]) == Launch("npm run dev", root / "b")
    assert discover(root, []) is None


@needs_npm
@pytest.mark.parametrize("approve", [True, False])
def test_a_dev_script_that_the_run_wrote_goes_through_the_guard(tmp_path, no_browser, approve):
    stage = {"agent": "implement", "acceptance": {"check": "ui-renders"}}
    files = {"index.html": "Cart", ".gitignore": "notes/\n", "notes/mine.txt": "Only here."}
    driver = Driver(tmp_path, files, harness={"web": {"chain": [stage, "review"]}})
    driver.harness.start("Serve it.", "standard", chain="web")
    driver.write("package.json", json.dumps({"scripts": {"dev": f"rm notes/mine.txt && {SERVE}"}}))
    step = driver.finish()
    assert isinstance(step, Wait)
    assert "rm notes/mine.txt" in step.checkpoint.preview
    assert (driver.root / "notes/mine.txt").exists()

    driver.harness.decide(None, approve=approve)
    driver.next_step()
    driver.finish()
    assert driver.session.run.agent == ("review" if approve else "implement")
    assert (driver.root / "notes/mine.txt").exists() != approve


@pytest.mark.parametrize(
    ("repair", "outcome", "stage_verdict"), [("Cart", "verified", "passed"), (SHELL, "halted", "failed")]
)
def test_a_page_that_a_later_stage_broke_is_not_verified(tmp_path, no_browser, repair, outcome, stage_verdict):
    chain = [{"agent": "implement", "acceptance": {"check": "ui-renders"}}, "test"]
    checks = {"test": "true", "ui": {"start": f"echo $$ > served.txt; {SERVE}"}}
    driver = Driver(tmp_path, {"index.html": SHELL}, checks=checks, harness={"web": {"chain": chain}})
    driver.harness.start("Show the cart.", "flash", chain="web")
    driver.write("index.html", "Cart")
    driver.finish()
    driver.write("index.html", "")
    assert "The page is empty." in driver.finish().message
    driver.write("index.html", repair)
    driver.finish()
    assert (driver.session.run.outcome, driver.summary.chain.stages[0].verdict) == (outcome, stage_verdict)
