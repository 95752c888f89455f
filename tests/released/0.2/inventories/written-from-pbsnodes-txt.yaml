# Written by `gpuarch import`.
version: 1
groups:
  - name: k80
    gpu: k80
    cc: 3.7
    hosts: birch4
    count: 8
  - name: gtx1080ti
    gpu: gtx1080ti
    cc: 6.1
    hosts: birch2
    count: 2
  - name: a100
    gpu: a100
    cc: 8.0
    hosts: birch1
    count: 4
    tags: [train]
