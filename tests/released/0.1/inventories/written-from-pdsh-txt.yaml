# Written by `gpuarch import`.
version: 1
groups:
  - name: v100-pcie-32gb
    gpu: Tesla V100-PCIE-32GB
    cc: 7.0
    hosts: fir04
    count: 1
    driver: 570.124.06
  - name: a100-sxm4-40gb
    gpu: NVIDIA A100-SXM4-40GB
    cc: 8.0
    hosts: fir01
    count: 1
    driver: 580.65.06
  - name: a100-sxm4-40gb-2
    gpu: NVIDIA A100-SXM4-40GB
    cc: 8.0
    hosts: fir02
    count: 1
    driver: 570.124.06
