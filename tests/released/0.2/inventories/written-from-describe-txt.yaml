# Written by `gpuarch import`.
version: 1
groups:
  - name: l4-shared
    gpu: NVIDIA-L4-SHARED
    cc: 8.9
    hosts: ash-1
    count: 2
    driver: 550.90.07
