# Written by `gpuarch import`.
version: 1
groups:
  - name: v100-pcie-16gb
    gpu: Tesla V100-PCIE-16GB
    cc: 7.0
    hosts: hazel3.example.org
  - name: t4
    gpu: Tesla T4
    cc: 7.5
    hosts: hazel3.example.org
  - name: l40
    gpu: NVIDIA L40
    cc: 8.9
    hosts: hazel1.example.org
    count: 4
