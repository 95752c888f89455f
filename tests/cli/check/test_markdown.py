"""`check -f markdown`, as GitHub's own parser reads it."""

import html
import json
import re
import subprocess

import pytest
from fatbins import program
from packages import pip_install

EXTENSIONS = "-e table -e autolink -e strikethrough".split()
OWN_TAGS = set("table thead tbody tr th td ul li p strong code pre".split())
MARKUP = [
    "a|b\\|c",
    "`a`` ```",
    "<img src=x> &amp; <!--",
    "[a](b) ![c](d) [ ]",
    "*a* __b__ ~~c~~",
    "www.example.com https:example",
    "# a",
    "1. a",
    "- a",
]


def rendered(machine, *arguments):
    text = machine.run("check", "-f", "markdown", *arguments).stdout
    command = ["cmark-gfm", "--unsafe", *EXTENSIONS]
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


def cells(page):
    return [html.unescape(cell) for cell in re.findall(r"<t[hd]>(.*?)</t[hd]>", page)]


def test_the_report_is_a_table_and_a_list(machine):
    pip_install(machine, "demo", "1.0", {"demo/_C.so": program("sm_90")})
    page = rendered(machine, "-g", "T4,H100", "venv")
    assert cells(page) == ["PACKAGE", "T4", "H100", "demo 1.0", "fails", "native"]
    assert "<strong>error</strong>: <code>demo/_C.so</code>: T4 (7.5) is not served" in page
    assert "<pre><code>accept:\n  - {package: &quot;demo&quot;" in page
    assert "fails" in cells(rendered(machine, "-g", "T4", "--archs", "90"))
    assert "<strong>error</strong>" in rendered(machine, "-g", "no such card", "venv")


@pytest.mark.parametrize("text", MARKUP)
def test_users_text_stays_text(machine, text):
    machine.write(f"./{text}", program("sm_90"))
    groups = [{"name": text, "gpu": "T4"}, {"gpu": "A100"}]
    accepted = [{"file": "*", "groups": ["A100"], "reason": text}]
    machine.write("gpuarch.yaml", json.dumps({"groups": groups, "accept": accepted}))
    page = rendered(machine, "--", text)
    assert cells(page) == ["FILE", text, "A100", text, "fails", "fails"]
    assert set(re.findall(r"</?([\w!]+)", page)) <= OWN_TAGS
    assert f"reason: {text}</li>" in html.unescape(page)
    assert f"<code>{text}</code>" in html.unescape(page)
