"""Writes NVIDIA's compilers, and the packages that use them, as far as `check` reads them."""

from fatbins import container, elf
from packages import CUDA_13, SITE, pip_files, pip_install, torch_files

TRITON_BIN = "triton/backends/nvidia/bin"


def shared_library(*constants, code=None):
    """A library with these strings, and with a fat binary of these targets."""
    sections = {".rodata": b"".join(text.encode() + b"\0" for text in constants)}
    if code:
        sections[".nv_fatbin"] = container(code)
    data = elf(sections)
    return data[:16] + b"\3\0" + data[18:]


def compiler(release):
    return shared_library(f"Cuda compilation tools, release {release}, V{release}.1")


def nvrtc_wheel(release):
    major = release.split(".")[0]
    name, folder = f"nvidia_cuda_nvrtc_cu{major}", "cuda_nvrtc"
    if int(major) >= 13:
        name, folder = "nvidia_cuda_nvrtc", f"cu{major}"
    return name, f"{release}.1", {f"nvidia/{folder}/lib/libnvrtc.so.{major}": compiler(release)}


def openmm_wheel(major=12):
    plugin = shared_library(f"libnvrtc.so.{major}", "nvrtcGetPTX", code="compute_50")
    return f"openmm_cuda_{major}", "8.6.1", {"OpenMM.libs/libOpenMMCUDA.so": plugin}


def cupy_wheel(major=12):
    module = shared_library(
        f"libnvrtc.so.{major}", code="sm_50 sm_60 sm_75 sm_80 sm_90 sm_100 sm_120"
    )
    return f"cupy_cuda{major}x", "14.3.0", {"cupy/cuda/thrust.so": module}


def triton_wheel(version, ptxas, blackwell=None):
    files = {f"{TRITON_BIN}/ptxas": compiler(ptxas)}
    if blackwell:
        files[f"{TRITON_BIN}/ptxas-blackwell"] = compiler(blackwell)
    return "triton", version, files


def torch_wheel(version, cuda, targets=CUDA_13):
    return "torch", version, torch_files(version, cuda, targets)


def install(machine, *wheels, site=SITE):
    for wheel in wheels:
        pip_install(machine, *wheel, site=site)


def installed_in(site, *wheels):
    """The same as members of a layer."""
    files = {path: data for wheel in wheels for path, data in pip_files(*wheel).items()}
    return {
        f"{site}/{path}": data if isinstance(data, bytes) else data.encode()
        for path, data in files.items()
    }
