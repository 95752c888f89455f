# Written by `gpuarch import`.
version: 1
groups:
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
