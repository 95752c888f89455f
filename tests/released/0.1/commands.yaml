# Command lines of release 0.1, with the status and the output that it gave. Text for people is
# not recorded. tests/support/released.py sets the scene.
- run: gpuarch -i cluster.yaml
  status: 0
  prints: -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90
    -gencode=arch=compute_90,code=compute_90
- run: gpuarch flags -i cluster.yaml
  status: 0
  prints: -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90
    -gencode=arch=compute_90,code=compute_90
- run: gpuarch -i cluster.yaml flags
  status: 0
  prints: -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90
    -gencode=arch=compute_90,code=compute_90
- run: gpuarch
  status: 0
  prints: -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90
- run: gpuarch -i cluster.yaml -f gencode
  status: 0
  prints: -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90
    -gencode=arch=compute_90,code=compute_90
- run: gpuarch -i cluster.yaml -f cudaarchs
  status: 0
  prints: 75-real;80-real;90
- run: gpuarch -i cluster.yaml -f torch
  status: 0
  prints: 7.5;8.0;9.0+PTX
- run: gpuarch -i cluster.yaml -f clang
  status: 0
  prints: --offload-arch=sm_75 --no-cuda-include-ptx=sm_75 --offload-arch=sm_80 --no-cuda-include-ptx=sm_80
    --offload-arch=sm_90 --cuda-include-ptx=sm_90
- run: gpuarch -i cluster.yaml -f bazel
  status: 0
  prints: compute_75:sm_75;compute_80:sm_80;compute_90:sm_90,compute_90
- run: gpuarch -i cluster.yaml -f xla
  status: 0
  prints: sm_75,sm_80,compute_90
- run: gpuarch -gA100,H100 -f cudaarchs
  status: 0
  prints: 80-real;90
- run: gpuarch --gpu=A100 --gpu H100 -f cudaarchs
  status: 0
  prints: 80-real;90
- run: gpuarch -g 8.6,90,sm_75,compute_89 -f cudaarchs
  status: 0
  prints: 75-real;86-real;89-real;90
- run: gpuarch -g p5.48xlarge -f cudaarchs
  status: 0
  prints: '90'
- run: gpuarch -g A100 --local -f cudaarchs
  status: 0
  prints: 80-real;90
- run: gpuarch -i cluster.yaml -g L4 -f cudaarchs
  status: 0
  prints: 75-real;80-real;89-real;90
- run: gpuarch -i cluster.yaml --select train -f cudaarchs
  status: 0
  prints: 80-real;90
- run: gpuarch -i cluster.yaml --select serve --select hopper -f cudaarchs
  status: 0
  prints: 75-real;90
- run: gpuarch -g A100,A10,L4 --minimal -f cudaarchs
  status: 0
  prints: '80'
- run: gpuarch -g A100,A10 --minimal=false -f cudaarchs
  status: 0
  prints: 80-real;86
- run: gpuarch -g A100,A10 --minimal --minimal=no -f cudaarchs
  status: 0
  prints: 80-real;86
- run: gpuarch -g A100 --ptx none -f cudaarchs
  status: 0
  prints: 80-real
- run: gpuarch -g A100,H100 --ptx 8.0 -f cudaarchs
  status: 0
  prints: 80;90-real
- run: gpuarch -g H100 --require wgmma -f cudaarchs
  status: 0
  prints: 90a-real
- run: gpuarch -g H100 --require bf16 --require wgmma -f cudaarchs
  status: 0
  prints: 90a-real
- run: gpuarch -g B200 --variant family -f cudaarchs
  status: 0
  prints: 100f-real
- run: gpuarch -g H100 --variant specific -f cudaarchs
  status: 0
  prints: 90a-real
- run: gpuarch -g V100 --cuda 12.4 -f cudaarchs
  status: 0
  prints: '70'
- run: gpuarch -g V100,A100 --allow-uncovered -f cudaarchs
  status: 0
  prints: '80'
- run: gpuarch -i every-key.yaml -f cudaarchs
  status: 0
  prints: 70-real;90-real;121-real
- run: gpuarch -i every-key.yaml --ptx highest -f cudaarchs
  status: 0
  prints: 70-real;90;121
- run: gpuarch -g A100 -f torch -f cudaarchs
  status: 0
  prints: '80'
- run: gpuarch -g A100 -o - -f cudaarchs
  status: 0
  prints: '80'
- run: gpuarch -g A100 -o list.txt -f torch && cat list.txt && gpuarch -g T4 -f cudaarchs
  status: 0
  prints: '8.0+PTX

    75'
- run: gpuarch -i - <cluster.yaml -f cudaarchs
  status: 0
  prints: 75-real;80-real;90
- run: GPUARCH_INVENTORY=cluster.yaml gpuarch -f cudaarchs
  status: 0
  prints: 75-real;80-real;90
- run: cat cluster.yaml >gpuarch.yaml; gpuarch -f cudaarchs
  status: 0
  prints: 75-real;80-real;90
- run: cat cluster.yaml >gpuarch.yaml; gpuarch -g L4 -f cudaarchs
  status: 0
  prints: '89'
- run: gpuarch -g B200 -f torch --torch 2.8 --variant specific
  status: 0
  prints: 10.0a
- run: eval "$(gpuarch -i cluster.yaml -f env)"; printf "%s\n" "$CUDAARCHS" "$TORCH_CUDA_ARCH_LIST"
    "$NVCC_GENCODE"
  status: 0
  prints: '75-real;80-real;90

    7.5;8.0;9.0+PTX

    -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90
    -gencode=arch=compute_90,code=compute_90'
- run: gpuarch exec -i cluster.yaml -- sh -c 'printf %s "$CUDAARCHS"'
  status: 0
  prints: 75-real;80-real;90
- run: gpuarch exec -i cluster.yaml -- sh -c 'printf %s "$TORCH_CUDA_ARCH_LIST"'
  status: 0
  prints: 7.5;8.0;9.0+PTX
- run: gpuarch exec -i cluster.yaml -- sh -c 'printf %s "$NVCC_GENCODE"'
  status: 0
  prints: -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90
    -gencode=arch=compute_90,code=compute_90
- run: gpuarch exec -i cluster.yaml -- sh -c 'printf %s "$CUPY_NVCC_GENERATE_CODE"'
  status: 0
  prints: arch=compute_75,code=sm_75;arch=compute_80,code=sm_80;arch=compute_90,code=sm_90;arch=compute_90,code=compute_90
- run: gpuarch exec -i cluster.yaml -- sh -c 'printf %s "$HERMETIC_CUDA_COMPUTE_CAPABILITIES"'
  status: 0
  prints: sm_75,sm_80,compute_90
- run: gpuarch exec -i cluster.yaml -- sh -c 'printf %s "$TF_CUDA_COMPUTE_CAPABILITIES"'
  status: 0
  prints: sm_75,sm_80,compute_90
- run: gpuarch exec -g A100 printf %s -g
  status: 0
  prints: -g
- run: gpuarch -g A100 exec printf %s --help
  status: 0
  prints: --help
- run: gpuarch exec -g A100 --force printf %s narrow
  status: 0
  prints: narrow
- run: gpuarch -g V100
  status: 1
  prints: ''
- run: gpuarch -g nonesuch
  status: 2
  prints: ''
- run: gpuarch import nodes.txt | gpuarch -i - -f cudaarchs
  status: 0
  prints: '80'
- run: gpuarch import <nodes.txt -o new.yaml && gpuarch -i new.yaml -f cudaarchs
  status: 0
  prints: '80'
- run: gpuarch import --local | gpuarch -i - -f cudaarchs
  status: 0
  prints: '90'
- run: gpuarch --version | grep -c "^gpuarch [0-9]*\.[0-9]*\.[0-9]*$"
  status: 0
  prints: '1'
- run: gpuarch -i cluster.yaml -f cmake
  status: 0
  has_lines:
  - set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90")
  - set(GPUARCH_GENCODE "-gencode=arch=compute_75,code=sm_75;-gencode=arch=compute_80,code=sm_80;-gencode=arch=compute_90,code=sm_90;-gencode=arch=compute_90,code=compute_90")
  - set(TORCH_CUDA_ARCH_LIST "7.5;8.0;9.0+PTX")
- run: gpuarch -i cluster.yaml -f ninja
  status: 0
  has_lines:
  - cuda_gencode = -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90
    -gencode=arch=compute_90,code=compute_90
- run: gpuarch -i cluster.yaml -f make
  status: 0
  has_lines:
  - CUDA_GENCODE := -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90
    -gencode=arch=compute_90,code=compute_90
- run: gpuarch help
  status: 0
- run: gpuarch help check
  status: 0
- run: gpuarch -h
  status: 0
- run: gpuarch -V
  status: 0
- run: gpuarch explain -i cluster.yaml
  status: 0
- run: gpuarch explain -g V100
  status: 1
- run: gpuarch -g "RTX 6000"
  status: 2
- run: gpuarch -g A100 --nonesuch
  status: 2
- run: gpuarch nonesuch
  status: 2
- run: gpuarch -g A100 -f nonesuch
  status: 2
- run: gpuarch -i missing.yaml
  status: 2
- run: gpuarch -g
  status: 2
- run: gpuarch -g A100 --archs 80
  status: 2
- run: gpuarch -g A100 --nvcc /missing/nvcc
  status: 3
- run: CUDA_VISIBLE_DEVICES= gpuarch
  status: 3
- run: FAKE_NVCC=crash gpuarch -g A100
  status: 3
- run: gpuarch -g A100 --strict
  status: 0
- run: gpuarch -g H100 --driver 470.82
  status: 1
- run: gpuarch check -i cluster.yaml good.o
  status: 0
- run: gpuarch check -i cluster.yaml jit.o
  status: 0
- run: gpuarch check -i cluster.yaml jit.o --strict
  status: 1
- run: gpuarch check -i cluster.yaml hopper.o
  status: 1
- run: gpuarch check -i cluster.yaml hopper.o --allow-uncovered
  status: 0
- run: gpuarch check -i cluster.yaml partial.o
  status: 1
- run: gpuarch check -i cluster.yaml partial.o --allow-partial
  status: 0
- run: gpuarch check -i cluster.yaml cut.o
  status: 2
- run: gpuarch check -i cluster.yaml missing.o
  status: 2
- run: gpuarch check -i cluster.yaml kernel.cu
  status: 1
- run: gpuarch check -i cluster.yaml -- good.o
  status: 0
- run: gpuarch check -i cluster.yaml --archs "75;80;90"
  status: 0
- run: gpuarch check -i cluster.yaml --archs 90
  status: 1
- run: gpuarch check -i cluster.yaml --archs "7.5;8.0;9.0+PTX"
  status: 0
- run: gpuarch check -i cluster.yaml --archs=-arch=sm_75
  status: 0
- run: gpuarch check -i cluster.yaml --archs "-gencode arch=compute_90,code=sm_90"
  status: 1
- run: gpuarch check good.o -g A100
  status: 0
- run: gpuarch check -g A100
  status: 2
- run: gpuarch import untyped.txt
  status: 1
- run: gpuarch import kernel.cu
  status: 2
- run: gpuarch doctor
  status: 0
- run: gpuarch doctor -g V100
  status: 1
- run: gpuarch exec -g A100 -- true
  status: 0
- run: gpuarch exec -g A100 -- sh -c "exit 42"
  status: 42
- run: gpuarch exec -g A100 -- nonesuch
  status: 127
- run: gpuarch exec -g A100 -- ./kernel.cu
  status: 126
- run: gpuarch exec -g V100 -- true
  status: 1
- run: gpuarch exec -g A100
  status: 2
- run: gpuarch exec -i cluster.yaml --force -- nvcc -arch=sm_90 -c kernel.cu
  status: 0
