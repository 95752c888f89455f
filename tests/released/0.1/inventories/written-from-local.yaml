# Written by `gpuarch import`.
version: 1
groups:
  - name: h100-pcie
    gpu: NVIDIA H100 PCIe
    cc: 9.0
    hosts: node1
    count: 1
    driver: 580.95.05
