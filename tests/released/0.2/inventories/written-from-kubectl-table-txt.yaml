# Written by `gpuarch import`.
version: 1
groups:
  - name: t4
    gpu: Tesla-T4
    cc: 7.5
    hosts: ash-3
    count: 1
  - name: l4
    gpu: NVIDIA-L4
    cc: 8.9
    hosts: ash-1
    count: 2
