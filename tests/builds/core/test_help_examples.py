"""The lines that --help, the man page and the guides offer for pasting work, and do no harm where
they cannot work. test_doc_examples.py runs the blocks that show their output.
"""

import re
import shutil

import pytest
from fatbins import program
from images import docker_archive
from machine import FIXTURES, REPOSITORY
from packages import pip_files, pip_install
from projects import KERNEL
from scans import zipped

COMMANDS = "explain check import doctor exec slim".split()
GUIDES = "README.md docs/clusters.md docs/docker.md docs/exec.md docs/python.md".split()
FOR_EVERY_GPU = program("sm_75 sm_80 sm_86 sm_87 sm_89 sm_90 compute_90 sm_100 sm_120")

# These stand for programs that need a cluster, a daemon or a network. The mock of pip fails as a
# PyTorch extension does under build isolation, where torch cannot be imported.
MOCKS = {
    "sinfo": "echo 'gpu[1-2]|gpu:h100:4|(null)|batch'",
    "kubectl": "cat nodes.json",
    "docker": "cat image.tar",
    "pip": 'case "$*" in *--no-build-isolation* | *torch==*) ;; *) exit 1 ;; esac',
    "uv": 'case "$*" in *torch==*) ;; *) exit 1 ;; esac',
    "conda": 'test -n "$CONDA_OVERRIDE_CUDA"',
    "sbatch": "true",
}


def help_examples(machine):
    pages = [machine.run(*command.split(), "--help").stdout for command in ["", *COMMANDS]]
    blocks = [page.split("Examples:\n")[1].split("\n\n")[0] for page in pages]
    man_page = (REPOSITORY / "packaging/gpuarch.1").read_text().split(".Sh EXAMPLES")[1]
    blocks += re.findall(r"^\.Bd [^\n]*\n(.*?)^\.Ed", man_page.replace("\\(aq", "'"), re.M | re.S)
    return [line.strip() for block in blocks for line in block.splitlines()]


def guide_examples(page):
    """The page's calls of gpuarch: in sh blocks, a Dockerfile's steps and a table of commands.

    A block that starts with #! is one example.
    """
    text = (REPOSITORY / page).read_text()
    found = []
    for block in re.findall(r"^```sh\n(.*?)^```", text, re.M | re.S):
        found += [block] if block.startswith("#!") else block.splitlines()
    found += re.findall(r"^RUN (.*)", text, re.M)
    found += re.findall(r"^\|.*\| `(gpuarch .*)` \|$", text, re.M)
    calls = [line for line in found if re.search(r"(^|[\s(])gpuarch[ )]", line)]
    assert calls, page
    return calls


def examples(machine):
    from_guides = [line for page in GUIDES for line in guide_examples(page)]
    return list(dict.fromkeys(help_examples(machine) + from_guides))


def files(machine):
    return {path: path.read_bytes() for path in machine.work.rglob("*") if path.is_file()}


@pytest.fixture
def project(machine):
    machine.write("kernel.cu", KERNEL)
    machine.write("Makefile", "other.o:\n\tnvcc $(NVCC_GENCODE) -c kernel.cu -o other.o\n")
    machine.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(a NONE)\n")
    machine.write("build/app", FOR_EVERY_GPU)
    machine.write("hello", FOR_EVERY_GPU)
    machine.write("build.log", "nvcc fatal : Unsupported gpu architecture 'compute_60'\n")
    machine.env["GITHUB_STEP_SUMMARY"] = str(machine.root / "summary.md")
    machine.write("image.tar", docker_archive({"opt/app": FOR_EVERY_GPU}))
    package = {"demo/libdemo.so": FOR_EVERY_GPU}
    machine.write("dist/demo-1.0-py3-none-any.whl", zipped(pip_files("demo", "1.0", package)))
    pip_install(machine, "demo", "1.0", package, site=".venv/lib/python3.11/site-packages")
    shutil.copy(FIXTURES / "import/nodes.json", machine.work)
    machine.use_real_tools()
    machine.write("app.cu", KERNEL + "int main() {}\n")
    machine.call("nvcc", "-arch=sm_90", "app.cu", "-o", "app").expect(0)
    return machine


def test_each_example_works(project):
    project.add_gpus("NVIDIA H100 PCIe|9.0")
    for name, script in MOCKS.items():
        project.write(f"../bin/{name}", f"#!/bin/sh\n{script}\n", executable=True)
    mock_path = f"{project.add_toolkit(on_path=False)}/bin:{project.root}/bin"
    lines = examples(project)
    assert len(lines) > 20
    for line in lines:
        if line.endswith("gpuarch doctor -"):
            project.write("GNUmakefile", "all:\n\tnvcc -arch=sm_60 -c kernel.cu\n")
            project.shell(line).expect(1, "architecture")
            (project.work / "GNUmakefile").unlink()
            continue
        if line in guide_examples("docs/docker.md"):
            project.write("gpuarch.yaml", "groups: [{gpu: H100, driver: 580.95.05}]")
        # The real CUDA runtime does not start on a mock driver, which doctor would report.
        is_doctor = line.startswith("gpuarch doctor")
        result = project.shell(line, PATH=mock_path if is_doctor else project.env["PATH"])
        finds_a_fault = line == "gpuarch doctor build.log"
        assert result.status == int(finds_a_fault), f"{line}\n{result.said}"
        for made in ("gpuarch.yaml", "other.o"):
            (project.work / made).unlink(missing_ok=True)


def test_no_example_changes_a_file_where_its_first_step_fails(project):
    for name in MOCKS:
        project.write(f"../bin/{name}", "#!/bin/sh\nexit 1\n", executable=True)
    project.write("gpuarch.yaml", "groups: [{gpu: no such card}]")
    before = files(project)
    # A line that names its own GPUs does not depend on the inventory.
    for line in examples(project):
        if "--gpu" not in line and not line.startswith("make"):
            assert project.shell(line).status != 0, line
            assert files(project) == before, line
