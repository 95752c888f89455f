import os

import pytest
from machine import Machine, StandIns

SKIPPED_FILE = 77


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    return StandIns(tmp_path_factory.mktemp("standins"))


@pytest.fixture
def machine(tmp_path, stand_ins):
    """A machine with no GPU, toolkit or PyTorch, until a test gives it some."""
    return Machine(tmp_path, stand_ins)


def pytest_sessionfinish(session, exitstatus):
    """Makes skips show in CTest, and fail in CI unless they are for lack of a GPU."""
    stats = session.config.pluginmanager.get_plugin("terminalreporter").stats
    skipped = stats.get("skipped", [])
    if exitstatus != 0 or not skipped:
        return
    if os.environ.get("CI") and any("needs a GPU" not in str(skip.longrepr) for skip in skipped):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
    else:
        session.exitstatus = SKIPPED_FILE
