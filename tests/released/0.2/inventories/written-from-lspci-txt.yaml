# Written by `gpuarch import`.
version: 1
groups:
  - name: gtx-750
    gpu: GeForce GTX 750
    cc: 5.0
    count: 1
  - name: a30-pcie
    gpu: A30 PCIe
    cc: 8.0
    count: 1
  - name: h100
    gpu: H100
    cc: 9.0
    count: 2
