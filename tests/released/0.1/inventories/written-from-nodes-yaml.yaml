# Written by `gpuarch import`.
version: 1
groups:
  - name: t4
    gpu: nvidia-tesla-t4
    cc: 7.5
    hosts: ash-3
    count: 1
    tags: [small]
  - name: l40s-shared
    gpu: NVIDIA-L40S-SHARED
    cc: 8.9
    hosts: ash-1
    count: 2
    driver: 550.90.07
  - name: p5-48xlarge
    gpu: p5.48xlarge
    cc: 9.0
    hosts: ash-4
    count: 8
  - name: graphics-device
    gpu: NVIDIA-Graphics-Device
    cc: 10.3
    hosts: ash-2
    driver: 580.65.06
    tags: [aarch64]
