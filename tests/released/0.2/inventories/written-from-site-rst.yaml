# Written by `gpuarch import`.
version: 1
groups:
  - name: t4
    gpu: T4
    cc: 7.5
    hosts: elm10
  - name: a100-80gb
    gpu: A100 80GB
    cc: 8.0
    hosts: elm[1-3]
    count: 4
    tags: [train]
  - name: rtx-3090
    gpu: RTX 3090
    cc: 8.6
    hosts: elm8
    count: 2
    tags: [viz]
