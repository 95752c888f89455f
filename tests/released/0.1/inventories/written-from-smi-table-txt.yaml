# Written by `gpuarch import`.
version: 1
groups:
  - name: titan-x-pascal
    gpu: NVIDIA TITAN X (Pascal)
    cc: 6.1
    count: 1
    driver: 550.90.07
  - name: a30
    gpu: NVIDIA A30
    cc: 8.0
    count: 2
    driver: 550.90.07
