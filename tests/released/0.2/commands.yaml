# Command lines that release 0.2 added to those of 0.1, with the status and the output that it gave.
# Text for people is not recorded. tests/support/released.py sets the scene, and `files` adds to it.

# Formats
- run: gpuarch -i cluster.yaml -f numbers
  status: 0
  prints: 75;80;90
- run: gpuarch -i cluster.yaml -f dotted
  status: 0
  prints: 7.5;8.0;9.0
- run: gpuarch -i cluster.yaml -f numbers --separator ,
  status: 0
  prints: 75,80,90
- run: gpuarch -i cluster.yaml -f dotted --separator ' '
  status: 0
  prints: 7.5 8.0 9.0
- run: gpuarch -g A100,H100 -f env
  status: 0
  has_lines:
  - export CUDAARCHS='80-real;90'
  - export TORCH_CUDA_ARCH_LIST='8.0;9.0+PTX'
  - export NVCC_GENCODE='-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90'
- run: gpuarch -g A100,H100 -f powershell
  status: 0
  has_lines:
  - $env:CUDAARCHS = '80-real;90'
  - $env:TORCH_CUDA_ARCH_LIST = '8.0;9.0+PTX'
  - $env:NVCC_GENCODE = '-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90'
- run: gpuarch -g A100,H100 -f cmd
  status: 0
  has_lines:
  - set "CUDAARCHS=80-real;90"
  - set "TORCH_CUDA_ARCH_LIST=8.0;9.0+PTX"
  - set "NVCC_GENCODE=-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90"

# Where the fleet comes from
- run: gpuarch -f cudaarchs
  files:
    gpuarch.yml: |
      groups: [{gpu: A10}]
  status: 0
  prints: '86'
- run: 'gpuarch -f cudaarchs # the site''s'
  files:
    ../sysroot/etc/gpuarch/gpuarch.yaml: |
      groups: [{gpu: T4}]
  status: 0
  prints: '75'
- run: 'gpuarch -f cudaarchs # the user''s before the site''s'
  files:
    ../home/.config/gpuarch/gpuarch.yaml: |
      groups: [{gpu: L4}]
    ../sysroot/etc/gpuarch/gpuarch.yaml: |
      groups: [{gpu: T4}]
  status: 0
  prints: '89'
- run: 'gpuarch -f cudaarchs # the project''s before the user''s'
  files:
    ../home/.config/gpuarch/gpuarch.yaml: |
      groups: [{gpu: L4}]
    gpuarch.yaml: |
      groups: [{gpu: A100}]
  status: 0
  prints: '80'
- run: XDG_CONFIG_HOME=$PWD/config gpuarch -f cudaarchs
  files:
    config/gpuarch/gpuarch.yaml: |
      groups: [{gpu: A10}]
  status: 0
  prints: '86'
- run: GPUARCH_INVENTORY=cluster.yaml gpuarch -f cudaarchs
  files:
    gpuarch.yaml: |
      groups: [{gpu: A100}]
  status: 0
  prints: 75-real;80-real;90
- run: cd project; gpuarch exec -g A100,A10 -- gpuarch -f cudaarchs
  files:
    ../home/.config/gpuarch/gpuarch.yaml: |
      groups: [{gpu: L4}]
  status: 0
  prints: 80-real;86
- run: cd project; gpuarch exec -g A100,A10 -- sh -c 'gpuarch -i "$GPUARCH_EXEC_INVENTORY" -f cudaarchs'
  status: 0
  prints: 80-real;86
- run: gpuarch -i cluster.yaml --select hopper -g L4 -f cudaarchs
  status: 0
  prints: 89-real;90
- run: gpuarch -g 'A100 + T4' -f cudaarchs
  status: 0
  prints: 75-real;80
- run: gpuarch -g 'A100/T4' -f cudaarchs
  status: 0
  prints: 75-real;80
- run: gpuarch -g A100 --driver 32.0.15.6094 --cuda 12.4 -f cudaarchs
  status: 0
  prints: '80'
- run: gpuarch -g A100 --driver 470.82 -g H100 --driver 580
  status: 1
- run: gpuarch -g A100 --driver 580 -g H100 --driver 580.95.05
  status: 0

# Variables
- run: GPUARCH_CACHE_DIR=$PWD/cache gpuarch -g H100 -f cudaarchs && test -d cache
  status: 0
  prints: '90'
- run: GPUARCH_TIMEOUT=1 FAKE_NVCC=hang gpuarch -g H100
  status: 3
- run: CUDACXX=$PWD/../cuda/bin/nvcc PATH=$PWD/../bin gpuarch -g H100 -f cudaarchs
  status: 0
  prints: '90'

# Projects
- run: gpuarch -g A100,H100 --for amrex-make
  status: 0
  prints: AMREX_CUDA_ARCH='8.0 9.0'
- run: gpuarch -g A100,H100 --for bitsandbytes
  status: 0
  prints: -DCOMPUTE_CAPABILITY=80;90
- run: gpuarch -g A100,H100 --for cutlass
  status: 0
  prints: -DCUTLASS_NVCC_ARCHS=80;90a
- run: gpuarch -g A100,H100 --for easybuild
  status: 0
  prints: --cuda-compute-capabilities=8.0,9.0
- run: gpuarch -g A100,H100 --for flash-attention
  status: 0
  prints: FLASH_ATTN_CUDA_ARCHS=80;90
- run: gpuarch -g A100,H100 --for flash-attn
  status: 0
  prints: FLASH_ATTN_CUDA_ARCHS=80;90
- run: gpuarch -g A100,H100 --for flashinfer
  status: 0
  prints: FLASHINFER_CUDA_ARCH_LIST='8.0 9.0a'
- run: gpuarch -g A100,H100 --for ggml
  status: 0
  prints: -DCMAKE_CUDA_ARCHITECTURES=80-real;90
- run: gpuarch -g A100,H100 --for llama.cpp
  status: 0
  prints: -DCMAKE_CUDA_ARCHITECTURES=80-real;90
- run: gpuarch -g A100,H100 --for whisper.cpp
  status: 0
  prints: -DCMAKE_CUDA_ARCHITECTURES=80-real;90
- run: gpuarch -g A100,H100 --for gpu-burn
  status: 0
  prints: COMPUTE=80
- run: gpuarch -g A100,H100 --for gromacs
  status: 0
  prints: -DCMAKE_CUDA_ARCHITECTURES=80-real;90
- run: gpuarch -g A100,H100 --for lammps
  status: 0
  prints: -DGPU_ARCH=sm_80
- run: gpuarch -g A100,H100 --for llm.c
  status: 0
  prints: GPU_COMPUTE_CAPABILITY=80
- run: gpuarch -g A100,H100 --for meson
  status: 0
  prints: CUFLAGS='-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90'
- run: gpuarch -g A100,H100 --for nccl
  status: 0
  prints: NVCC_GENCODE='-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90'
- run: gpuarch -g A100,H100 --for nix
  status: 0
  prints: cudaCapabilities = [ "8.0" "9.0" ];
- run: gpuarch -g A100,H100 --for nvhpc
  status: 0
  prints: -gpu=cc80,cc90
- run: gpuarch -g A100,H100 --for opencv
  status: 0
  prints: -DCUDA_ARCH_BIN=8.0;9.0
- run: gpuarch -g A100,H100 --for spack
  status: 0
  prints: cuda_arch=80,90
- run: gpuarch -g A100,H100 --for tiny-cuda-nn
  status: 0
  prints: TCNN_CUDA_ARCHITECTURES=80;90
- run: gpuarch -g A100,H100 --for transformer-engine
  status: 0
  prints: NVTE_CUDA_ARCHS=80;90
- run: gpuarch -g A100,H100 --for xgboost
  status: 0
  prints: -DCMAKE_CUDA_ARCHITECTURES=80-real;90
- run: gpuarch -g A100,L40S --for kokkos
  status: 0
  prints: -DKokkos_ARCH_AMPERE80=ON
- run: gpuarch -g H100 --for candle
  status: 0
  prints: CUDA_COMPUTE_CAP=90
- run: gpuarch -g L40S,H100 --for flash-attention
  status: 0
  prints: FLASH_ATTN_CUDA_ARCHS=80;90
- run: gpuarch -i cluster.yaml --for kokkos
  status: 1
  prints: ''
- run: gpuarch -g T4,H100 --for flash-attention
  status: 1
  prints: ''
- run: gpuarch -g H100 --for nonesuch
  status: 2
  prints: ''
- run: gpuarch --for list
  status: 0
- run: gpuarch explain -g A100,H100 --for cutlass
  status: 0
- run: gpuarch -g A100,H100 --for tiny-cuda-nn -f env
  status: 0
  has_lines:
  - export TCNN_CUDA_ARCHITECTURES='80;90'
- run: gpuarch -g A100,H100 --for tiny-cuda-nn -f make
  status: 0
  has_lines:
  - TCNN_CUDA_ARCHITECTURES := 80;90
- run: gpuarch -g A100,H100 --for tiny-cuda-nn -f powershell
  status: 0
  has_lines:
  - $env:TCNN_CUDA_ARCHITECTURES = '80;90'
- run: gpuarch -g A100,H100 --for tiny-cuda-nn -f cmd
  status: 0
  has_lines:
  - set "TCNN_CUDA_ARCHITECTURES=80;90"
- run: gpuarch -g A100,H100 --for bitsandbytes -f cmake
  status: 0
  has_lines:
  - set(COMPUTE_CAPABILITY "80;90" CACHE STRING "" FORCE)
- run: gpuarch -g A100,H100 --for cutlass -f numbers
  status: 0
  prints: 80;90a

# exec
- run: cd project; gpuarch exec -g A100,H100 -- sh -c 'printf "%s\n" "$FLASH_ATTN_CUDA_ARCHS" "$TCNN_CUDA_ARCHITECTURES"
    "$NVTE_CUDA_ARCHS"'
  status: 0
  prints: |-
    80;90
    80;90
    80;90
- run: cd project; gpuarch exec -g A100,H100 -- sh -c 'printf "%s\n" "$FLASHINFER_CUDA_ARCH_LIST"
    "$EASYBUILD_CUDA_COMPUTE_CAPABILITIES" "$AMREX_CUDA_ARCH"'
  status: 0
  prints: |-
    8.0 9.0a
    8.0,9.0
    8.0 9.0
- run: cd project; gpuarch exec -g A100,H100 --for gpu-burn -- sh -c 'printf "%s\n" "$COMPUTE"'
  status: 0
  prints: '80'
- run: cd project; gpuarch exec -g A100,H100 --for meson -- sh -c 'printf "%s\n" "$CUFLAGS"'
  status: 0
  prints: -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90
- run: cd project; gpuarch exec -g A100,H100 --no-check -- sh -c 'printf "%s\n" "$CUDAARCHS"'
  status: 0
  prints: 80-real;90
- run: cd project; gpuarch exec -g A100,H100 --nvcc "$TEST_MACHINE/cuda" -- sh -c 'printf "%s\n" "$CUDACXX"
    "$NVCC" "$CUDA_HOME" "$CUDA_PATH" "$CUDAPATH"' | sed 's|.*/cuda|cuda|'
  status: 0
  prints: |-
    cuda/bin/nvcc
    cuda/bin/nvcc
    cuda
    cuda
    cuda
- run: cd project; gpuarch exec -i ../cluster.yaml -- sh -c 'cat >app' <../good.o
  status: 0
- run: cd project; gpuarch exec -i ../cluster.yaml -- sh -c 'cat >app' <../hopper.o
  status: 1
- run: cd project; gpuarch exec -i ../cluster.yaml -- sh -c 'cat >app' <../jit.o
  status: 0
- run: cd project; gpuarch exec -i ../cluster.yaml --strict -- sh -c 'cat >app' <../jit.o
  status: 1
- run: cd project; gpuarch exec -i ../cluster.yaml --no-check -- sh -c 'cat >app' <../hopper.o
  status: 0
- run: cd project; gpuarch exec -i ../cluster.yaml --allow-uncovered -- sh -c 'cat >app' <../hopper.o
  status: 0
- run: cd project; gpuarch exec -i ../cluster.yaml -- sh -c 'cat >app; exit 7' <../hopper.o
  status: 7
- run: cd project; gpuarch exec -i ../cluster.yaml --built ../good.o -- true
  status: 0
- run: cd project; gpuarch exec -i ../cluster.yaml --built ../hopper.o -- true
  status: 1
- run: cd project; gpuarch exec -i ../cluster.yaml --force=nonesuch -- true
  status: 2

# check: files, packages, environments and images
- run: gpuarch check -i cluster.yaml good.a
  status: 0
- run: gpuarch check -i cluster.yaml good.dll
  status: 0
- run: gpuarch check -i cluster.yaml good.whl
  status: 0
- run: gpuarch check -i cluster.yaml good.tar.gz
  status: 0
- run: gpuarch check -i cluster.yaml good-env
  status: 0
- run: gpuarch check -i cluster.yaml good-image.tar
  status: 0
- run: gpuarch check -i cluster.yaml good-oci
  status: 0
- run: cat good-image.tar | gpuarch check -i cluster.yaml -
  status: 0
- run: gpuarch check -i cluster.yaml hopper.a
  status: 1
- run: gpuarch check -i cluster.yaml hopper.dll
  status: 1
- run: gpuarch check -i cluster.yaml hopper.whl
  status: 1
- run: gpuarch check -i cluster.yaml hopper.tar.gz
  status: 1
- run: gpuarch check -i cluster.yaml hopper-env
  status: 1
- run: gpuarch check -i cluster.yaml hopper-image.tar
  status: 1
- run: gpuarch check -i cluster.yaml hopper-oci
  status: 1
- run: cat hopper-image.tar | gpuarch check -i cluster.yaml -
  status: 1
- run: gpuarch check -i cluster.yaml hopper-env --allow-uncovered
  status: 0
- run: gpuarch check -i cluster.yaml good-env --strict
  status: 0
- run: gpuarch check -i cluster.yaml mended-image.tar
  status: 0
- run: gpuarch check -i cluster.yaml demanding-image.tar
  status: 0
- run: gpuarch check -i cluster.yaml demanding-image.tar --strict
  status: 1
- run: gpuarch check -i cluster.yaml two-platforms.tar --platform linux/amd64
  status: 0
- run: gpuarch check -i cluster.yaml two-platforms.tar --platform linux/arm64
  status: 1
- run: gpuarch check -i cluster.yaml needing.dll
  status: 1
- run: gpuarch check -i cluster.yaml needing.dll --no-libraries
  status: 0
- run: gpuarch check -i cluster.yaml sealed.7z
  status: 2
- run: gpuarch check -g A100,H100 --driver 580 guarded.o
  status: 0
- run: gpuarch check -g A100,H100 --driver 580 guarded.o --strict
  status: 1
- run: cat good.o >project/a.o; cat sealed.7z >project/b.7z; gpuarch check -i cluster.yaml project
  status: 0
- run: cat good.o >project/a.o; cat sealed.7z >project/b.7z; gpuarch check -i cluster.yaml project
    --strict
  status: 1

# check: compilation databases
- run: gpuarch check -i cluster.yaml --cuda 13.0 good.json
  status: 0
- run: gpuarch check -i cluster.yaml --cuda 13.0 hopper.json
  status: 1
- run: gpuarch check -i cluster.yaml --cuda 13.0 hopper.json --allow-uncovered
  status: 0
- run: gpuarch check -i cluster.yaml --cuda 13.0 partial.json
  status: 1
- run: gpuarch check -i cluster.yaml --cuda 13.0 partial.json --allow-partial
  status: 0
- run: gpuarch check -i cluster.yaml --cuda 13.0 jit.json
  status: 0
- run: gpuarch check -i cluster.yaml --cuda 13.0 jit.json --strict
  status: 1
- run: gpuarch check -i cluster.yaml --cuda 13.0 good.json hopper.json
  status: 1
- run: gpuarch check -i cluster.yaml --cuda 13.0 none.json
  files:
    none.json: |
      []
  status: 1

# check: typed lists
- run: gpuarch check -g A100,H100 --archs='FLASH_ATTN_CUDA_ARCHS=80;90'
  status: 0
- run: gpuarch check -g A100,H100 --archs='FLASH_ATTN_CUDA_ARCHS=90'
  status: 1
- run: gpuarch check -g A100,H100 --archs='-DCOMPUTE_CAPABILITY=80;90'
  status: 0
- run: gpuarch check -g A100,H100 --archs='cuda_arch=90a'
  status: 1
- run: gpuarch check -g A100,H100 --archs='-DCUDA_ARCH_BIN=8.0 -DCUDA_ARCH_PTX=8.0'
  status: 0
- run: gpuarch check -g A100,H100 --archs='-DTORCH_CUDA_ARCH_LIST=Hopper'
  status: 1
- run: gpuarch check -g A100,H100 --archs='ENV TORCH_CUDA_ARCH_LIST="8.0;9.0"'
  status: 0
- run: gpuarch check -g A100,H100 --archs='8.0,9.0'
  status: 0
- run: gpuarch check -g A100,H100 --archs='--offload-arch=sm_80 --offload-arch=sm_90'
  status: 0
- run: gpuarch check -g A100,H100 --archs='compute_80:sm_80;compute_90:sm_90'
  status: 0
- run: gpuarch check -g A100,H100 --archs='sm_80,compute_90'
  status: 0
- run: gpuarch check -g A100,H100 --archs='cc80,cc90'
  status: 0
- run: gpuarch check -g A100,H100 --archs='$ARCHS'
  status: 2
- run: gpuarch check -g A100,H100 --for bitsandbytes --archs 90
  status: 1

# doctor
- run: NVCC_APPEND_FLAGS=-arch=sm_50 gpuarch doctor -i cluster.yaml
  status: 1

# import
- run: printf 'gpu01,A100\nThe login node still has a V100.\n' | gpuarch import
  status: 1
- run: printf 'gpu01,A100\nThanks for your help.\n' | gpuarch import
  status: 0
- run: printf '| Node | GPU |\n|---|---|\n| n1 | 2x T4 + 4x A100 |\n' | gpuarch import | gpuarch -i
    - -f cudaarchs
  status: 0
  prints: 75-real;80
- run: printf 'host;gpu;rack\nn1;L4;r7\n' | gpuarch import | gpuarch -i - -f cudaarchs
  status: 0
  prints: '89'
- run: 'echo ''GPU: RTX 3090'' | gpuarch import | gpuarch -i - -f cudaarchs'
  status: 0
  prints: '86'
- run: gpuarch import slurm.conf | gpuarch -i - -f cudaarchs
  files:
    slurm.conf: |
      NodeName=gpu[1-2] Gres=gpu:a100:4
      Include /etc/elsewhere/more.conf
    more.conf: |
      NodeName=viz1 Gres=gpu:t4:1
  status: 0
  prints: 75-real;80
- run: gpuarch import slurm.conf
  files:
    slurm.conf: |
      NodeName=gpu[1-2] Gres=gpu:a100:4
      Include missing.conf
  status: 2
- run: gpuarch import slurm.conf -i site.yaml | gpuarch -i - -f cudaarchs
  files:
    slurm.conf: |
      NodeName=gpu[1-2] Gres=gpu:a100:4
      NodeName=gpu-login CPUs=8
    site.yaml: |
      aliases: {unknown@gpu-login: not-nvidia}
  status: 0
  prints: '80'

# slim
- run: gpuarch slim -g H100 --driver 580 good.o >/dev/null; for gpu in T4 H100; do gpuarch check -g
    $gpu --driver 580 good.o >/dev/null && echo $gpu; done
  status: 0
  prints: H100
- run: gpuarch slim -g H100 --driver 580 good.a >/dev/null; for gpu in T4 H100; do gpuarch check -g
    $gpu --driver 580 good.a >/dev/null && echo $gpu; done
  status: 0
  prints: H100
- run: gpuarch slim -g H100 --driver 580 good.dll >/dev/null; for gpu in T4 H100; do gpuarch check
    -g $gpu --driver 580 good.dll >/dev/null && echo $gpu; done
  status: 0
  prints: H100
- run: gpuarch slim -g H100 --driver 580 good-env >/dev/null; for gpu in T4 H100; do gpuarch check
    -g $gpu --driver 580 good-env >/dev/null && echo $gpu; done
  status: 0
  prints: H100
- run: gpuarch slim -g H100 --driver 580 --dry-run good.o >/dev/null; for gpu in T4 H100; do gpuarch
    check -g $gpu --driver 580 good.o >/dev/null && echo $gpu; done
  status: 0
  prints: |-
    T4
    H100
- run: gpuarch slim -g H100 --driver 580 good.o -o copy.o >/dev/null; for gpu in T4 H100; do gpuarch
    check -g $gpu --driver 580 good.o >/dev/null && echo $gpu; done
  status: 0
  prints: |-
    T4
    H100
- run: gpuarch slim -g H100 --driver 580 good.o -o new.o >/dev/null; for gpu in T4 H100; do gpuarch
    check -g $gpu --driver 580 new.o >/dev/null && echo $gpu; done
  status: 0
  prints: H100
- run: gpuarch slim -g H100 --driver 580 good.whl -o new.whl >/dev/null; for gpu in T4 H100; do gpuarch
    check -g $gpu --driver 580 new.whl >/dev/null && echo $gpu; done
  status: 0
  prints: H100
- run: gpuarch slim -g H100 --driver 580 good.whl -o project >/dev/null; for gpu in T4 H100; do gpuarch
    check -g $gpu --driver 580 project/good.whl >/dev/null && echo $gpu; done
  status: 0
  prints: H100
- run: gpuarch slim -g H100 --driver 580 good.o && gpuarch check -g B200 good.o
  status: 0
- run: gpuarch slim -g H100 --driver 580 --ptx none good.o && gpuarch check -g B200 good.o
  status: 1
- run: gpuarch slim good.o
  status: 2
- run: gpuarch slim --local good.o
  status: 0
- run: GPUARCH_INVENTORY=cluster.yaml gpuarch slim good.o
  status: 0
- run: cat cluster.yaml >gpuarch.yaml; gpuarch slim good.o
  status: 0
- run: gpuarch slim -i cluster.yaml hopper.o
  status: 1
- run: gpuarch slim -i cluster.yaml hopper.o --allow-uncovered
  status: 0
- run: gpuarch slim -i cluster.yaml partial.o
  status: 1
- run: gpuarch slim -i cluster.yaml partial.o --allow-partial
  status: 0
- run: gpuarch slim -i cluster.yaml cut.o
  status: 2
- run: gpuarch slim -i cluster.yaml missing.o
  status: 2
- run: gpuarch slim -i cluster.yaml good.whl
  status: 2
- run: gpuarch slim -i cluster.yaml good-image.tar
  status: 2
- run: gpuarch slim -g A100 --driver 580 -f json good.o | grep -o '"slimmed"'
  status: 0
  prints: '"slimmed"'
- run: gpuarch slim -g A100 --driver 580 -f json jit.o | grep -o '"nothing-to-drop"'
  status: 0
  prints: '"nothing-to-drop"'
- run: gpuarch slim -g A100 --driver 580 -f json hopper.o | grep -o '"not-served"'
  status: 0
  prints: '"not-served"'
