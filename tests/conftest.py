import os

import pytest
from machine import GPUARCH, Machine, StandIns
from wine import WindowsMachine, WindowsStandIns

SKIPPED_FILE = 77
ON_WINDOWS = GPUARCH.endswith(".exe")


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("standins")
    if ON_WINDOWS:
        return WindowsStandIns(folder)
    return StandIns(folder)


@pytest.fixture
def machine(tmp_path, stand_ins, request):
    """A machine with no GPU, toolkit or PyTorch, until a test gives it some."""
    if not ON_WINDOWS:
        return Machine(tmp_path, stand_ins)
    windows = WindowsMachine(tmp_path, stand_ins)
    request.addfinalizer(windows.clean_prefix)
    return windows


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
