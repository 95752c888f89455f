# Written by `gpuarch import`.
version: 1
groups:
  - name: t4
    gpu: t4
    cc: 7.5
    hosts: fir03
    count: 1
  - name: a100
    gpu: a100
    cc: 8.0
    hosts: fir[01-02]
    count: 4
