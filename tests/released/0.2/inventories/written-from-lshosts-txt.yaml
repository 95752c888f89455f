# Written by `gpuarch import`.
version: 1
groups:
  - name: teslat4
    gpu: TeslaT4
    cc: 7.5
    hosts: alder2
    count: 1
    driver: 470.82.01
  - name: nvidiaa100-sxm4
    gpu: NVIDIAA100_SXM4
    cc: 8.0
    hosts: alder1
    count: 2
    driver: 535.104.05
