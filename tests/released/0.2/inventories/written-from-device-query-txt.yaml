# Written by `gpuarch import`.
version: 1
groups:
  - name: a30
    gpu: NVIDIA A30
    cc: 8.0
    count: 1
    cuda: "12.4"
  - name: graphics-device
    gpu: NVIDIA Graphics Device
    cc: 8.9
    count: 1
    cuda: "12.4"
