from html.parser import HTMLParser

import pytest
from checkrein import report
from checkrein.report.content import Bullets, Listing, Report, Table
from checkrein.report.html import as_html
from checkrein.report.markdown import as_markdown
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import Driver

TEST = "import cart\n\n\ndef test_rate():\n    assert cart.RATE == 2\n"
PIECES = [*"`*_[]()<>&|#!~\\\n -+=1.:\"'", "```", "<script>", "</pre>", "[a](b)", "&amp;", "@x", "x", "10. ", "---"]


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        if tag not in ("code", "span"):
            self.names.append(tag)


def sample(text):
    blocks = [Bullets([text]), Table([["a", "b"], [text, "c"]], text), Listing(text, text)]
    return Report(text, "Verified.", "good", text, ["Pro"], {"Section": blocks})


@pytest.mark.parametrize(
    "render", [as_html, lambda content: MarkdownIt().enable(["table", "strikethrough"]).render(as_markdown(content))]
)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join).filter(str.strip))
def test_no_text_becomes_markup(render, text):
    assert Tags(render(sample(text))).names == Tags(render(sample("plain"))).names


def test_no_text_notifies_anyone_from_a_pull_request():
    text = as_markdown(sample("Use @dataclass, `@cache` and @types/node; ask a@b.c."))
    assert "> Use `@dataclass`, `@cache` and `@types/node`; ask a@b.c." in text


def test_both_formats_give_the_whole_run(tmp_path):
    agent = Driver(tmp_path, {"cart.py": "RATE = 1\n", "test_cart.py": TEST, "pytest.ini": "[pytest]\n"})
    agent.harness.start("Double the rate.", "pro")
    agent.call("harness_run", action="plan", sub_tasks=[{"title": "Edit the constant"}])
    agent.shell("git push")
    agent.harness.decide(None, approve=False)
    agent.next_step()
    agent.write("cart.py", "RATE = 2\n")
    agent.finish()
    facts = [
        "Double the rate.",
        "Verified",
        "pytest",
        "old source",
        "test_rate",
        "Denied (git)",
        "Edit the",
        "+RATE = 2",
    ]
    for render in (report.markdown, report.html):
        text = render(agent.harness, agent.summary)
        assert [fact for fact in facts if fact not in text] == []
