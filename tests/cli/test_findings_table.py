"""data/findings.tsv has one sound row for each finding, and nothing else grades one."""

import re

from machine import REPOSITORY

SOURCES = {file: file.read_text() for file in (REPOSITORY / "src").rglob("*.c")}
ROWS = [
    line.split("\t")
    for line in (REPOSITORY / "data/findings.tsv").read_text().splitlines()
    if not line.startswith(("#", "code\t"))
]
KEYS = [tuple(row[:3]) for row in ROWS]


def literals(pattern):
    return {found for text in SOURCES.values() for found in re.findall(pattern, text)}


def test_no_two_rows_are_for_one_finding():
    assert {key for key in KEYS if KEYS.count(key) > 1} == set()


def test_only_errors_have_a_status_or_can_be_allowed():
    for code, _, _, severity, status, allowed in ROWS:
        if severity == "error":
            assert status in "123" and allowed in ("-", "uncovered", "partial"), code
        else:
            assert severity in ("note", "warning") and (status, allowed) == ("0", "-"), code


def test_each_finding_of_the_source_has_a_row():
    named = literals(r'diag_add(?:_about)?\(\s*[^,]+,\s*"([^"]+)"')
    in_table = {code if about == "-" else f"{code}/{about}" for code, about, _ in KEYS}
    assert named and named - in_table == set()


def test_each_row_is_for_a_finding_of_the_source():
    words = {word for text in literals(r'"([a-z0-9/-]+)"') for word in text.split("/")}
    assert {word for key in KEYS for word in key} - words - {"*", "-"} == set()


def test_only_the_table_grades_a_finding():
    sets_a_grade = re.compile(r"(severity = SEVERITY_|(entry|error|warning|note)->status =[^=])")
    grading = [file.name for file, text in SOURCES.items() if sets_a_grade.search(text)]
    assert set(grading) <= {"diag.c", "page.c"}
