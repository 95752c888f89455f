"""gpuarch declares the libraries that it loads; the compiler compares that with their headers."""

import pytest
from machine import REPOSITORY, tool


@pytest.mark.parametrize("release", ["12.0", "13.2"])
def test_declarations_match_the_headers(machine, release):
    (toolkit,) = tool(f"cuda-{release}").glob("targets/*/include")
    (others,) = tool("inspect").glob("targets/*/include")
    includes = ["-isystem", toolkit, "-isystem", others, f"-I{REPOSITORY}/src"]
    source = REPOSITORY / "tests/abi/declarations.cpp"
    machine.use_real_tools().call(
        "g++", "-std=c++17", "-fsyntax-only", "-Wall", "-Werror", *includes, source
    ).expect(0)
