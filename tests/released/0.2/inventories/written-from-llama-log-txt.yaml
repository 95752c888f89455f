# Written by `gpuarch import`.
version: 1
groups:
  - name: m40-24gb
    gpu: Tesla M40 24GB
    cc: 5.2
    count: 1
  - name: rtx-4070
    gpu: NVIDIA GeForce RTX 4070
    cc: 8.9
    count: 2
