# Written by `gpuarch import`.
version: 1
groups:
  - name: a100
    gpu: a100
    cc: 8.0
    hosts: gpu[1-2]
    count: 4
