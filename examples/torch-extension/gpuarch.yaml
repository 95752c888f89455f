version: 1
groups:
  - gpu: A100
    driver: 580.95.05
  - gpu: H100
    driver: 580.95.05
