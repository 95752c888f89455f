# Written by `gpuarch import`.
version: 1
groups:
  - name: a100-80gb
    gpu: A100 80GB
    cc: 8.0
    hosts: elm[1-3,7]
    driver: 550.90.07
  - name: "3090"
    gpu: "3090"
    cc: 8.6
    hosts: elm8
