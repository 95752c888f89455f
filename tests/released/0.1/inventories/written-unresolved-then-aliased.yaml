# Written by `gpuarch import`.
version: 1
groups:
  - name: a100
    gpu: a100
    cc: 8.0
    hosts: gpu1
    count: 4
    tags: [batch]
  - name: unresolved
    gpu: unknown@gpu2  # unresolved: write its model here, or add an alias
    hosts: gpu2
    count: 4
    tags: [batch]
aliases:
  unknown@gpu2: L4
