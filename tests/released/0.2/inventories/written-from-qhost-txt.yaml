# Written by `gpuarch import`.
version: 1
groups:
  - name: v100
    gpu: V100
    cc: 7.0
    hosts: larch1
  - name: sm86
    cc: 8.6
    hosts: larch3
