"""The verdict: HTTP 200, real content and no uncaught error."""

import re
from collections.abc import Callable
from contextlib import suppress

from .. import checkpoints, prompts, screening
from ..actions import MAIN, Call, RunCode, digest
from ..chat_files import contained
from ..environment import project_env
from ..processes import Process
from ..records.chain import Rendering
from ..records.checkpoints import Checkpoint, Checkpoints
from ..session import Session
from ..steps import Blocker
from . import chromium, web
from .discovery import Launch, discover
from .errors import Broken, NoVerdict
from .page import Page
from .plugin import NAME
from .server import await_page, output_of

# For the server to answer, and again for the page to load. checks.timeout is sized for a whole test suite.
LONGEST_WAIT = 120
SERVER_ENV = {"BROWSER": "none", "HOST": "127.0.0.1", "NO_COLOR": "1"}
EVIDENCE_LENGTH = 2000
LIBRARY_FRAME = re.compile(r"^[ \t]++at .*(?:node_modules/|node:internal/).*\n?", re.MULTILINE)
# Ports, cache-busting queries, times and durations differ while the fault stays the same.
INCIDENTAL = re.compile(r"https?://[^/\s]+|\?[tv]=\w+|\d{1,2}:\d\d:\d\d|\d{4}-\d\d-\d\dT[\d_]+Z|[\d.]{1,12} ?m?s\b")


def ui_renders(session: Session) -> list[Blocker]:
    session.store.write(session.id, Rendering())
    try:
        _check(session)
    except NoVerdict as cause:
        return [Blocker("unevaluable", str(cause))]
    except Broken as fault:
        return [_failure(fault, session.host.mask)]
    return []


def _failure(fault: Broken, mask: Callable[[str], str]) -> Blocker:
    """Masked before it is cut, since half a secret would not be recognised."""
    evidence = LIBRARY_FRAME.sub("", mask(fault.evidence))[:EVIDENCE_LENGTH]
    log = LIBRARY_FRAME.sub("", mask(fault.log))[-EVIDENCE_LENGTH:]
    message = prompts.text("chains", "ui_broken", summary=str(fault), evidence=evidence, log=log)
    # To the browser, every syntax error is the same HTTP 500. Only the server's log tells them apart.
    facts = [str(fault), evidence, *(line for line in log.splitlines() if "error" in line.lower())]
    return Blocker("failure", str(fault), message, digest(sorted({INCIDENTAL.sub("", fact) for fact in facts})))


def _check(session: Session) -> None:
    if (ui := session.config.checks.ui) is None:
        raise NoVerdict(f"checks.ui is null, which turns {NAME} off. Set it, or take the check out of the chain.")
    if not session.host.shares_files():
        raise NoVerdict("The agent's shell sees other files than Checkrein does, so the page would not be its work.")
    timeout = min(session.config.checks.timeout, LONGEST_WAIT)
    if ui.url and (response := web.get(ui.url, timeout)):
        _judge(session, response, timeout)
        return
    launch = Launch(ui.start, session.root) if ui.start else discover(session.root, session.ledger.changed)
    if launch is None:
        found = f"Nothing answers at {ui.url}" if ui.url else "There is no dev server"
        raise NoVerdict(f"{found}. Add a dev script to package.json, or set checks.ui.start.")
    _require_leave(session, launch)
    env = session.host.environment()
    env |= project_env(launch.folder, env) | SERVER_ENV
    with Process(launch.command, launch.folder, env) as server:
        try:
            _judge(session, await_page(server, launch, ui.url, timeout, session.cancelled), timeout)
        except Broken as fault:
            fault.log = output_of(server) if server.running else ""
            raise


def _require_leave(session: Session, launch: Launch) -> None:
    """The user's own scripts are trusted. One that this run changed is the agent's code, and is judged as such."""
    action = RunCode(code=launch.command, cwd=launch.folder)
    call = Call(actor=session.itself, tool="shell", arguments={"command": launch.command}, action=action)
    call, findings = screening.screen(session, call)
    ledger = session.ledger
    scripts = {*call.effects.scripts, launch.folder / "package.json"}
    changes = [ledger.owned[path] for path in ledger.changed if session.root / path in scripts]
    if not (findings and changes):
        return
    subject = f"{NAME} {digest(launch, findings, [change.after for change in changes])}"
    asked = next((one for one in session.read(Checkpoints).all if one.subject == subject), None)
    if asked is None:
        preview = f"$ {launch.command}\n{session.snapshots.patch(changes)}"
        asked = Checkpoint(party=MAIN, findings=findings, preview=preview, preview_kind="diff", subject=subject)
        checkpoints.ask(session, asked)
    if not asked.granted:
        raise Broken(f"`{launch.command}` did not run: the user has not approved the changes to its script.")


def _judge(session: Session, response: web.Response, timeout: float) -> None:
    if response.status != 200:
        raise Broken(f"The page answers HTTP {response.status}, not 200.", f"{response.url}\n{response.body}")
    session.store.write(session.id, Rendering(url=response.url))
    if (program := chromium.find(session.host.environment())) is None:
        _judge_markup(response, "Chromium was not found; put it on PATH")
        return
    try:
        page = _render(session, program, response.url, timeout)
    except TimeoutError:
        raise NoVerdict(f"{response.url} did not finish loading in {timeout:g} seconds; see checks.timeout.") from None
    except chromium.BrowserError as error:
        session.note("gate", f"Chromium failed, so the page is judged by its markup alone: {error}")
        _judge_markup(response, f"Chromium failed: {error}")
    else:
        _judge_page(page)


def _render(session: Session, program: str, url: str, timeout: float) -> Page:
    env = session.host.environment()
    with chromium.launch(program, env, timeout, session.cancelled, loopback_only=web.is_loopback(url)) as devtools:
        page = Page(devtools)
        page.load(url)
        name = f"{NAME}-{session.id}.png"
        with suppress(chromium.BrowserError, OSError):  # the verdict stands without a picture
            path = contained(session.chat.folder("outputs"), name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(page.screenshot())
            session.store.write(session.id, Rendering(url=url, screenshot=name))
        return page


def _judge_page(page: Page) -> None:
    if page.has_content and not page.errors:
        return
    if page.outside_scripts and all("is not defined" in error for error in page.errors):
        raise NoVerdict(f"The page needs {page.outside_scripts[0]}, which is beyond loopback. Serve it with the app.")
    if page.errors:
        raise Broken(f"The page fails in the browser: {page.errors[0].splitlines()[0][:200]}", "\n".join(page.errors))
    raise Broken("The page renders nothing.")


def _judge_markup(response: web.Response, why_no_browser: str) -> None:
    markup = web.Markup(response.body)
    if markup.has_content:
        return
    if markup.has_scripts:
        raise NoVerdict(f"The page is only scripts, and it takes a browser to run them. {why_no_browser}.")
    raise Broken("The page is empty.")
