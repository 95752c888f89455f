version: 1
groups:
  - name: inference
    gpu: Tesla T4
    hosts: inf[01-12]
    driver: 580.95.05
    tags: [serve]
  - name: ampere
    gpu: A100-SXM4-80GB
    hosts: gpu[01-08]
    count: 8
    driver: 580.95.05
    tags: [train]
  - name: hopper
    gpu: H100
    hosts: gpu[09-16]
    count: 8
    driver: 580.95.05
    tags: [train]
