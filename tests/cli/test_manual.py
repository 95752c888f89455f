"""The manual, the man page and completion name all that the program takes."""

import re

import pytest
from machine import REPOSITORY, program

COMMANDS = "flags explain check import doctor exec slim".split()
PACKAGING = REPOSITORY / "packaging"

BASH = """source "$1"; shift
COMP_WORDS=(gpuarch "$@"); COMP_CWORD=$#
_gpuarch gpuarch "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; printf '%s\\n' "${COMPREPLY[@]}"
"""

# Completion works only in a line editor, so this types into a shell on a terminal.
ZSH = """zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell "fpath=(${(q)1} \\$fpath); autoload -U compinit; compinit -u -D"
zpty -w shell "COLUMNS=200 LISTMAX=1000"
zpty -w shell 'finish() { zle list-choices; zle -R; print DO""NE; exit }; zle -N finish'
zpty -w shell "bindkey '^T' finish"
shift
zpty -wn shell "gpuarch $*"$'\\C-T'
zpty -r shell screen '*DONE*'
print -r -- "${screen##*bindkey}"
"""


def options(machine, command):
    return re.findall(r"^  ... (--[a-z-]+)", machine.run(command, "--help").stdout, re.M)


def formats(machine):
    return machine.run("--help").stdout.split("Formats:")[1].split("\n\n")[0].split()


def features(machine):
    report = machine.run("explain", "-g", "H100", "--cuda", "13.0", "--features", "-f", "json")
    return list(report.json["groups"][0]["features"])


def words(text):
    return set(re.findall(r"[\w-]+", re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", " ", text)))


def set_as_code_in_the_manual():
    """The words that the manual's tables set as code, where an ordinary word does not count."""
    manual = "".join(page.read_text() for page in REPOSITORY.glob("docs/*.md"))
    first_cells = re.findall(r"^\| (.*?) \|", manual, re.M)
    return words(" ".join(re.findall(r"`(.*?)`", " ".join(first_cells))))


def table_of_formats():
    manual = (REPOSITORY / "docs/commands.md").read_text()
    table = manual.split("| Format |")[1].split("\n\n")[0]
    return set(re.findall(r"^\| `([\w-]+)` \|", table, re.M))


def marked_up_in_the_man_page():
    """The words that follow the macros for options and for fixed words."""
    page = (PACKAGING / "gpuarch.1").read_text().replace("Fl -", "Cm --")
    lines = re.findall(r"\b(?:Cm|Ic) .*", page)
    return words(" ".join(lines))


def test_the_manual_and_the_man_page_leave_nothing_out(machine):
    named = {option for command in COMMANDS for option in options(machine, command)}
    assert len(named) > 20
    named |= {*formats(machine), *features(machine), *COMMANDS}
    assert named - set_as_code_in_the_manual() == set()
    assert named - marked_up_in_the_man_page() == set()
    assert table_of_formats() == set(formats(machine))


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading).replace(" ", "-")


def test_links_lead_somewhere():
    for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")]:
        for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in map(anchor_of, headings), page.name


@pytest.mark.parametrize(
    ("shell", "script", "path"),
    [("bash", BASH, "completions/gpuarch.bash"), ("zsh", ZSH, "completions")],
    ids=["bash", "zsh"],
)
def test_completion(machine, shell, script, path):
    (machine.root / "bin" / shell).symlink_to(program(shell))

    def offered(*typed):
        command = [program("timeout"), "60", shell, "-c", script, shell, PACKAGING / path, *typed]
        result = machine.call(*command, TERM="vt100")
        return words(result.expect(0).stdout)

    assert offered("") >= set(COMMANDS)
    assert offered("-f", "") >= set(formats(machine))
    assert offered("--require", "") >= set(features(machine))
    assert offered("check", "-f", "") & set(formats(machine)) == {"json"}
    for command in ("check", "import"):
        in_help = set(options(machine, command))
        assert {word for word in offered(command, "--") if re.match("--.", word)} == in_help
