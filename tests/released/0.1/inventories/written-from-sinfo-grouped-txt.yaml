# Written by `gpuarch import`.
version: 1
groups:
  - name: v100-32g
    gpu: v100-32g
    cc: 7.0
    hosts: fir04
    count: 2
    tags: [short]
  - name: t4
    gpu: t4
    cc: 7.5
    hosts: fir03
    count: 1
    tags: [short]
  - name: a100
    gpu: a100
    cc: 8.0
    hosts: fir[01-02]
    count: 4
    tags: [long, short]
  - name: "3090"
    gpu: "3090"
    cc: 8.6
    hosts: fir03
    count: 2
    tags: [short]
  - name: h100-1g-10gb
    gpu: h100_1g.10gb
    cc: 9.0
    hosts: fir05
    tags: [short]
