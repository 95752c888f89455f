# Inventories that release 0.2 read or wrote, and the groups that it found in each: name, GPU,
# capability, driver, CUDA level, hosts, count and tags. Those that 0.1 wrote alike are not repeated.
- file: 0.2/inventories/written-from-condor-long-txt.yaml
  groups:
  - v100-pcie-16gb | Tesla V100-PCIE-16GB | 7.0 | None | None | ['hazel3.example.org'] | None | []
  - t4 | Tesla T4 | 7.5 | None | None | ['hazel3.example.org'] | None | []
  - l40 | NVIDIA L40 | 8.9 | None | None | ['hazel1.example.org'] | 4 | []
- file: 0.2/inventories/written-from-condor-table-txt.yaml
  groups:
  - v100-pcie-16gb | Tesla V100-PCIE-16GB | 7.0 | None | None | ['hazel3.example.org'] | 1 | []
  - l40 | NVIDIA L40 | 8.9 | None | None | ['hazel1.example.org'] | 4 | []
- file: 0.2/inventories/written-from-describe-txt.yaml
  groups:
  - l4-shared | NVIDIA-L4-SHARED | 8.9 | 550.90.07 | 12.4 | ['ash-1'] | 2 | []
- file: 0.2/inventories/written-from-device-query-txt.yaml
  groups:
  - a30 | NVIDIA A30 | 8.0 | None | 12.4 | [] | 1 | []
  - graphics-device | NVIDIA Graphics Device | 8.9 | None | 12.4 | [] | 1 | []
- file: 0.2/inventories/written-from-gres-conf.yaml
  groups:
  - t4 | t4 | 7.5 | None | None | ['fir03'] | 1 | []
  - a100 | a100 | 8.0 | None | None | ['fir[01-02]'] | 4 | []
- file: 0.2/inventories/written-from-kubectl-table-txt.yaml
  groups:
  - t4 | Tesla-T4 | 7.5 | None | None | ['ash-3'] | 1 | []
  - l4 | NVIDIA-L4 | 8.9 | None | None | ['ash-1'] | 2 | []
- file: 0.2/inventories/written-from-llama-log-txt.yaml
  groups:
  - m40-24gb | Tesla M40 24GB | 5.2 | None | None | [] | 1 | []
  - rtx-4070 | NVIDIA GeForce RTX 4070 | 8.9 | None | None | [] | 2 | []
- file: 0.2/inventories/written-from-lshosts-txt.yaml
  groups:
  - teslat4 | TeslaT4 | 7.5 | 470.82.01 | 11.4 | ['alder2'] | 1 | []
  - nvidiaa100-sxm4 | NVIDIAA100_SXM4 | 8.0 | 535.104.05 | 12.2 | ['alder1'] | 2 | []
- file: 0.2/inventories/written-from-lspci-txt.yaml
  groups:
  - gtx-750 | GeForce GTX 750 | 5.0 | None | None | [] | 1 | []
  - a30-pcie | A30 PCIe | 8.0 | None | None | [] | 1 | []
  - h100 | H100 | 9.0 | None | None | [] | 2 | []
- file: 0.2/inventories/written-from-pbsnodes-txt.yaml
  groups:
  - k80 | k80 | 3.7 | None | None | ['birch4'] | 8 | []
  - gtx1080ti | gtx1080ti | 6.1 | None | None | ['birch2'] | 2 | []
  - a100 | a100 | 8.0 | None | None | ['birch1'] | 4 | ['train']
- file: 0.2/inventories/written-from-qhost-txt.yaml
  groups:
  - v100 | V100 | 7.0 | None | None | ['larch1'] | None | []
  - sm86 | None | 8.6 | None | None | ['larch3'] | None | []
- file: 0.2/inventories/written-from-site-md.yaml
  groups:
  - a100-80gb | A100 80GB | 8.0 | None | None | ['elm[1-3]'] | 4 | ['train']
  - rtx-3090 | RTX 3090 | 8.6 | None | None | ['elm8'] | 2 | ['viz']
- file: 0.2/inventories/written-from-site-rst.yaml
  groups:
  - t4 | T4 | 7.5 | None | None | ['elm10'] | None | []
  - a100-80gb | A100 80GB | 8.0 | None | None | ['elm[1-3]'] | 4 | ['train']
  - rtx-3090 | RTX 3090 | 8.6 | None | None | ['elm8'] | 2 | ['viz']
- file: 0.2/inventories/written-with-a-node-that-has-no-gpu.yaml
  groups:
  - a100 | a100 | 8.0 | None | None | ['gpu[1-2]'] | 4 | []
- file: 0.2/inventories/typed-new-spellings.yaml
  groups:
  - mixed | RTX 3090 | 8.6 | 560.94 | 12.6 | [] | None | ['desk', 'windows']
  - mixed | RTX 4090 | 8.9 | 560.94 | 12.6 | [] | None | ['desk', 'windows']
  - A100 | A100 | 8.0 | None | None | ['lab[1-2]'] | None | []
  - T4 | T4 | 7.5 | None | None | ['lab[1-2]'] | None | []
