import pytest
from machine import GPUARCH


@pytest.fixture(autouse=True)
def windows_program():
    if not GPUARCH.endswith(".exe"):
        pytest.skip("needs gpuarch.exe and Wine: run scripts/test-windows")
