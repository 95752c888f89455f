# Real published packages and whole environments, each with the right answer of `gpuarch check`.
# The answers are model-labelled. They rest on the fat binaries' headers, read without gpuarch, on the
# packages' Python source and on NVIDIA's rules, and not on runs on these GPUs.
#
# wheel: the wheel is named. installed: it is installed alone. environment: a list in environments/.
# A case is [GPUs, driver, answer, a phrase of the report]. The answer is `clean` for status 0 under
# --strict, `warns` for status 0 with a warning, and `fails` for status 1.

# Packages that data/ knows.
- wheel: torchao==0.18.0
  small: true
  evidence: >-
    _C_cutlass_90a holds sm_90a, and _C_mxfp8 sm_100 and compute_120, both from CUDA 13.0.
    __init__.py goes on where either does not load.
  cases:
    - ["T4,A100,H100,B200", 580, clean, does without it]
    - [H100, 550, warns, _C_cutlass_90a]
- wheel: numba-cuda==0.30.4
  small: true
  evidence: Its only GPU code is jitlink.ptx, twice, under tests/.
  cases:
    - ["T4,A100,H100", 580, clean, test data]
- wheel: torchvision==0.29.2
  small: true
  evidence: _C_stable holds 75 80 86 90 100 120 and compute_120, from CUDA 13.2.
  cases:
    - ["T4,A100,H100,B200", 580, clean, native]
    - [V100, 580, fails, newer GPUs]
    - [H100, 550, fails, driver 580]
- wheel: ctranslate2==4.9.5
  small: true
  evidence: It holds 53 to 86, 100, 120 and compute_86, from CUDA 12.8, and no cubin for 9.0.
  cases:
    - ["V100,T4,A100,B200", 580, clean, native]
    - [H100, 580, warns, compute_86]
    - [H100, 550, fails, "(222)"]
- wheel: flashinfer-python==0.7.8
  evidence: Its stored code is eight loose PTX files for 103a. It compiles the rest, for 7.5 and up.
  cases:
    - ["T4,A100,H100", 580, clean, loose code]
    - [V100, 580, fails, "7.5"]
- wheel: bitsandbytes==0.51.0
  evidence: It has a library for each CUDA from 11.8 to 13.4. Those with 60 have no 100, but compute_90.
  cases:
    - ["V100,T4,A100,H100,B200", 580, clean, cuda128]
    - [K80, 470, fails, not served]
- wheel: nvidia-cudss-cu12==1.0.0.35
  evidence: Of its 82 containers, 71 hold 50 to 120. The others start at 80 or 90, or hold only 100a.
  cases:
    - ["V100,T4,A100,H100,B200", 580, clean, libcudss]
- wheel: sglang-kernel==0.4.10
  evidence: >-
    common_ops, which it always imports, holds 80 89 90 90a 100f 120a. flash_ops, flashmla_ops and
    infllm_ops are each for some of those.
  cases:
    - ["A100,H100,B200", 580, clean, does without it]
    - [T4, 580, fails, common_ops]
- wheel: onnxruntime-gpu==1.32.0
  evidence: Its general containers hold 75 80 86 89 90a 120a, with no 100 and no PTX.
  cases:
    - ["T4,A100,H100,RTX 5090", 580, clean, known to pick]
    - [B200, 580, fails, B200]
- wheel: xgboost==3.2.0
  evidence: Every container holds 50 60 70 80 90 100 120 and compute_120, from CUDA 12.9.
  cases:
    - ["V100,T4,A100,H100", 550, clean, compatible]
    - [A100, 470, fails, driver 470]
- wheel: cupy-cuda12x==14.3.0
  evidence: Its three modules with stored code hold 50 to 90, 100f, 120f and compute_100.
  cases:
    - ["V100,T4,A100,H100,B200", 580, clean, compiles at run time]
- wheel: cupy-cuda13x==14.3.0
  evidence: The same modules hold 75 to 90, 100f, 120f and compute_120.
  cases:
    - ["T4,A100,H100,B200", 580, clean, compiles at run time]
    - [V100, 580, fails, newer GPUs]
- wheel: warp-lang==1.20.1
  evidence: NVRTC is linked into warp.so, whose own kernels have cubins for these GPUs.
  cases:
    - ["T4,A100,H100", 580, clean, compiles at run time]
- wheel: taichi==1.7.4
  evidence: It has no stored code, and hands PTX of its own making to the driver.
  cases:
    - ["T4,A100,H100", 580, clean, compiles at run time]
- installed: nvidia-nvshmem-cu12==3.9.1
  evidence: Its file libnvshmem_device.ltoir.fatbin is intact LTO IR. Its libraries start at 70.
  cases:
    - ["T4,A100,H100", 580, clean, compatible]
- installed: nvidia-cudnn-cu12==9.29.0.40
  evidence: Its libraries start at 75, though CUDA 12 builds for 70. 9.10.2.21 is the last with 70.
  cases:
    - ["T4,A100,H100,B200", 580, clean, known to pick]
    - [V100, 580, fails, nvidia-cudnn-cu12==9.10.2.21]
- installed: tensorflow==2.20.0
  evidence: >-
    Its device link holds 60 70 80 89 90. The 131 pieces of that link hold only compute_90, which is
    all that a B200 can take.
  cases:
    - ["V100,T4,A100,H100", 580, clean, compatible]
    - [B200, 580, warns, compute_90]
- installed: vllm==0.11.2
  evidence: >-
    _C and _moe_C have general code for 70 to 120, beside kernels for single GPUs. _vllm_fa2_C holds
    sm_80 and compute_80 from CUDA 12.8, and flash_attn_interface.py takes it from 8.0 on.
  cases:
    - ["V100,T4,A100,H100,B200", 580, clean, does without it]
    - [H100, 550, fails, "_vllm_fa2_C.abi3.so: H100"]
- installed: xformers==0.0.33.post1
  evidence: _C holds 75 80 90a and compute_80. flash_attn_3/_C lacks 75.
  cases:
    - ["T4,A100,H100", 580, clean, flash_attn_3]
    - [V100, 580, fails, "xformers/_C.so: V100"]

# Packages that have no row in data/.
- installed: astra-toolbox==2.5.0
  small: true
  evidence: Every container holds 50 60 70 80 90 100 120 and compute_120.
  cases:
    - ["T4,A100,H100", 580, clean, compatible]
- installed: autoawq-kernels==0.0.9
  small: true
  evidence: Four modules hold 75 to 90, and awq_v2_ext 80 to 90. None has PTX.
  cases:
    - ["A100,H100", 580, clean, native]
    - [T4, 580, warns, awq_v2_ext]
    - [B200, 580, fails, B200]
- installed: catboost==1.2.10
  evidence: Every container holds 61 75 80 86 89 90, and PTX for 35 50 60 70 90.
  cases:
    - ["T4,A100,H100", 580, clean, native]
    - [V100, 580, warns, compute_70]
- installed: cuequivariance-ops-cu12==0.13.0
  evidence: Fifteen containers hold 75 to 120, two only 100f, and one only 120f.
  cases:
    - ["T4,A100,H100", 580, warns, libcue_ops.so]
    - [V100, 580, fails, newer GPUs]
- installed: custatevec-cu12==1.15.0
  evidence: Every container holds 70 80 90 100f 120 and compute_100.
  cases:
    - ["T4,A100,H100", 580, clean, compatible]
- installed: cvcuda-cu12==0.19.0
  evidence: Every container holds 75 80 90. Only 20 of 87 have PTX.
  cases:
    - ["T4,A100,H100", 580, clean, native]
    - [B200, 580, warns, served only in part]
- installed: faiss-gpu-cu12==1.14.1.post1
  evidence: Every container holds 70 and 80, and no PTX.
  cases:
    - ["T4,A100", 580, clean, compatible]
    - [H100, 580, fails, another major version]
- installed: lmcache==0.5.7.post1
  evidence: Every container holds 75 80 86 89 90 100 110 120, from CUDA 13.0.
  cases:
    - ["T4,A100,H100", 580, clean, native]
    - [H100, 550, fails, driver 580]
- installed: lmdeploy==0.18.0
  evidence: Of its 121 containers, 89 hold 70 to 120a. The others are each for some of those GPUs.
  cases:
    - ["T4,A100,H100", 580, warns, _turbomind]
- installed: spconv-cu126==2.3.8
  evidence: The containers with kernels hold 60 to 90. Another 195 hold only 52, and no kernel.
  cases:
    - ["T4,A100,H100", 580, clean, native]

# Whole environments.
- environment: torch
  evidence: >-
    PyTorch 2.16 for CUDA 13 starts at 75. ctranslate2 opens libcublas.so.12, and only .13 is beside
    it. torchao, FlashInfer and nccl-extensions hold optional code.
  cases:
    - ["T4,A100,H100", 580, warns, ctranslate2 4.9.5 is built for CUDA 12]
    - [V100, 580, fails, torch/lib/libtorch_cuda.so]
    - [H100, 550, fails, torch/lib/libtorch_cuda.so]
- environment: jax
  evidence: It is jax[cuda12] as it comes. Its plugin starts at 50, and its cuDNN at 75.
  cases:
    - ["T4,A100,H100", 580, clean, compiles at run time]
    - [V100, 580, fails, 9.10.2.21]
- environment: cupy
  evidence: It is cupy-cuda12x[ctk]. NCCL and cuTENSOR are not in it, and only optional modules need them.
  cases:
    - ["V100,T4,A100,H100", 580, clean, compiles at run time]
- environment: tensorflow
  evidence: It is tensorflow[and-cuda] 2.20.0, whose newest code is sm_90 and compute_90.
  cases:
    - ["T4,A100,H100", 580, clean, compatible]
    - [B200, 580, warns, compute_90]
- environment: vllm
  evidence: It is vllm 0.11.2 with PyTorch 2.9 for CUDA 12.8. xformers and FlashInfer start at 7.5.
  cases:
    - ["T4,A100,H100", 580, clean, does without it]
    - [H100, 550, fails, "_vllm_fa2_C.abi3.so: H100"]
    - [V100, 580, fails, "xformers/_C.so: V100"]
- environment: openmm
  evidence: OpenMM makes only PTX, here with NVRTC 12.9, which driver 550 cannot read.
  cases:
    - ["T4,A100,H100", 580, clean, compiles at run time]
    - [A100, 550, fails, NVRTC 12.9]
- environment: numba-cuda
  evidence: It is numba-cuda[cu12], with NVRTC 12.9. Its loose PTX files are test data.
  cases:
    - ["V100,T4,A100,H100", 580, clean, test data]
- environment: torch-jax-cupy
  evidence: PyTorch 2.11, JAX, CuPy and Numba, all for CUDA 13, as they run together on an H100.
  cases:
    - [H100, 580, clean, native]
    - [V100, 580, fails, torch/lib/libtorch_cuda.so]
