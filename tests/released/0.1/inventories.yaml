# Inventories that release 0.1 read or wrote, and the groups that it found in each: name, GPU,
# capability, driver, CUDA level, hosts, count and tags.
- file: 0.1/inventories/typed-after-a-prompt.yaml
  groups:
  - inference | Tesla T4 | 7.5 | 580.95.05 | 13.0 | ['inf[01-12]'] | None | ['serve']
  - ampere | A100-SXM4-80GB | 8.0 | 580.95.05 | 13.0 | ['gpu[01-08]'] | 8 | ['train']
  - hopper | H100 | 9.0 | 580.95.05 | 13.0 | ['gpu[09-16]'] | 8 | ['train']
- file: 0.1/inventories/typed-as-json.yaml
  groups:
  - p5.48xlarge | p5.48xlarge | 9.0 | None | None | ['a1', 'a2'] | None | []
  - 8.6 | None | 8.6 | 535 | 12.2 | [] | None | []
- file: 0.1/inventories/typed-cluster.yaml
  groups:
  - inference | Tesla T4 | 7.5 | 580.95.05 | 13.0 | ['inf[01-12]'] | None | ['serve']
  - ampere | A100-SXM4-80GB | 8.0 | 580.95.05 | 13.0 | ['gpu[01-08]'] | 8 | ['train']
  - hopper | H100 | 9.0 | 580.95.05 | 13.0 | ['gpu[09-16]'] | 8 | ['train']
- file: 0.1/inventories/typed-every-key.yaml
  groups:
  - volta | Tesla V100-SXM2-32GB | 7.0 | 535.104.05 | 12.4 | ['gpu[01-08]'] | 8 | ['train']
  - viz | rtx6000 | 7.5 | 570.10 | 12.7 | ['viz1', 'viz[2-3]'] | None | ['train']
  - 9.0 | None | 9.0 | None | None | [] | None | ['serve']
  - Prototype X | Prototype X | 12.1 | None | None | [] | None | []
- file: 0.1/inventories/typed-utf16be-no-mark.yaml
  groups:
  - inference | Tesla T4 | 7.5 | 580.95.05 | 13.0 | ['inf[01-12]'] | None | ['serve']
  - ampere | A100-SXM4-80GB | 8.0 | 580.95.05 | 13.0 | ['gpu[01-08]'] | 8 | ['train']
  - hopper | H100 | 9.0 | 580.95.05 | 13.0 | ['gpu[09-16]'] | 8 | ['train']
- file: 0.1/inventories/typed-utf16be.yaml
  groups:
  - lab 🚀 | Tesla T4 | 7.5 | 580.95.05 | 13.0 | ['inf[01-12]'] | None | ['serve']
  - ampere | A100-SXM4-80GB | 8.0 | 580.95.05 | 13.0 | ['gpu[01-08]'] | 8 | ['train']
  - hopper | H100 | 9.0 | 580.95.05 | 13.0 | ['gpu[09-16]'] | 8 | ['train']
- file: 0.1/inventories/typed-utf16le-crlf.yaml
  groups:
  - Übung 한 | Tesla T4 | 7.5 | 580.95.05 | 13.0 | ['inf[01-12]'] | None | ['serve']
  - ampere | A100-SXM4-80GB | 8.0 | 580.95.05 | 13.0 | ['gpu[01-08]'] | 8 | ['train']
  - hopper | H100 | 9.0 | 580.95.05 | 13.0 | ['gpu[09-16]'] | 8 | ['train']
- file: 0.1/inventories/typed-utf16le-no-mark.yaml
  groups:
  - inference | Tesla T4 | 7.5 | 580.95.05 | 13.0 | ['inf[01-12]'] | None | ['serve']
  - ampere | A100-SXM4-80GB | 8.0 | 580.95.05 | 13.0 | ['gpu[01-08]'] | 8 | ['train']
  - hopper | H100 | 9.0 | 580.95.05 | 13.0 | ['gpu[09-16]'] | 8 | ['train']
- file: 0.1/inventories/typed-utf8-mark-cr.yaml
  groups:
  - inference | Tesla T4 | 7.5 | 580.95.05 | 13.0 | ['inf[01-12]'] | None | ['serve']
  - ampere | A100-SXM4-80GB | 8.0 | 580.95.05 | 13.0 | ['gpu[01-08]'] | 8 | ['train']
  - hopper | H100 | 9.0 | 580.95.05 | 13.0 | ['gpu[09-16]'] | 8 | ['train']
- file: 0.1/inventories/written-from-collect-env-txt.yaml
  groups:
  - titan-x-pascal | NVIDIA TITAN X (Pascal) | 6.1 | 550.90.07 | 12.4 | [] | 1 | []
  - a30 | NVIDIA A30 | 8.0 | 550.90.07 | 12.4 | [] | 2 | []
- file: 0.1/inventories/written-from-local.yaml
  groups:
  - h100-pcie | NVIDIA H100 PCIe | 9.0 | 580.95.05 | 13.0 | ['node1'] | 1 | []
- file: 0.1/inventories/written-from-nodes-json.yaml
  groups:
  - t4 | nvidia-tesla-t4 | 7.5 | None | None | ['ash-3'] | 1 | ['small']
  - l40s-shared | NVIDIA-L40S-SHARED | 8.9 | 550.90.07 | 12.4 | ['ash-1'] | 2 | []
  - p5-48xlarge | p5.48xlarge | 9.0 | None | None | ['ash-4'] | 8 | []
  - graphics-device | NVIDIA-Graphics-Device | 10.3 | 580.65.06 | 13.0 | ['ash-2'] | None | ['aarch64']
- file: 0.1/inventories/written-from-nodes-yaml.yaml
  groups:
  - t4 | nvidia-tesla-t4 | 7.5 | None | None | ['ash-3'] | 1 | ['small']
  - l40s-shared | NVIDIA-L40S-SHARED | 8.9 | 550.90.07 | 12.4 | ['ash-1'] | 2 | []
  - p5-48xlarge | p5.48xlarge | 9.0 | None | None | ['ash-4'] | 8 | []
  - graphics-device | NVIDIA-Graphics-Device | 10.3 | 580.65.06 | 13.0 | ['ash-2'] | None | ['aarch64']
- file: 0.1/inventories/written-from-pdsh-txt.yaml
  groups:
  - v100-pcie-32gb | Tesla V100-PCIE-32GB | 7.0 | 570.124.06 | 12.8 | ['fir04'] | 1 | []
  - a100-sxm4-40gb | NVIDIA A100-SXM4-40GB | 8.0 | 580.65.06 | 13.0 | ['fir01'] | 1 | []
  - a100-sxm4-40gb-2 | NVIDIA A100-SXM4-40GB | 8.0 | 570.124.06 | 12.8 | ['fir02'] | 1 | []
- file: 0.1/inventories/written-from-scontrol-one-line-txt.yaml
  groups:
  - v100-32g | v100-32g | 7.0 | None | None | ['fir04'] | 2 | ['short']
  - t4 | t4 | 7.5 | None | None | ['fir03'] | 1 | ['short']
  - a100 | a100 | 8.0 | None | None | ['fir[01-02]'] | 4 | ['long', 'short']
  - 3090 | 3090 | 8.6 | None | None | ['fir03'] | 2 | ['short']
  - h100-1g-10gb | h100_1g.10gb | 9.0 | None | None | ['fir05'] | None | ['short']
- file: 0.1/inventories/written-from-scontrol-txt.yaml
  groups:
  - v100-32g | v100-32g | 7.0 | None | None | ['fir04'] | 2 | ['short']
  - t4 | t4 | 7.5 | None | None | ['fir03'] | 1 | ['short']
  - a100 | a100 | 8.0 | None | None | ['fir[01-02]'] | 4 | ['long', 'short']
  - 3090 | 3090 | 8.6 | None | None | ['fir03'] | 2 | ['short']
  - h100-1g-10gb | h100_1g.10gb | 9.0 | None | None | ['fir05'] | None | ['short']
- file: 0.1/inventories/written-from-sheet-csv.yaml
  groups:
  - a100-80gb | A100 80GB | 8.0 | 550.90.07 | 12.4 | ['elm[1-3,7]'] | None | []
  - 3090 | 3090 | 8.6 | None | None | ['elm8'] | None | []
- file: 0.1/inventories/written-from-sinfo-grouped-txt.yaml
  groups:
  - v100-32g | v100-32g | 7.0 | None | None | ['fir04'] | 2 | ['short']
  - t4 | t4 | 7.5 | None | None | ['fir03'] | 1 | ['short']
  - a100 | a100 | 8.0 | None | None | ['fir[01-02]'] | 4 | ['long', 'short']
  - 3090 | 3090 | 8.6 | None | None | ['fir03'] | 2 | ['short']
  - h100-1g-10gb | h100_1g.10gb | 9.0 | None | None | ['fir05'] | None | ['short']
- file: 0.1/inventories/written-from-sinfo-txt.yaml
  groups:
  - v100-32g | v100-32g | 7.0 | None | None | ['fir04'] | 2 | ['short']
  - t4 | t4 | 7.5 | None | None | ['fir03'] | 1 | ['short']
  - a100 | a100 | 8.0 | None | None | ['fir[01-02]'] | 4 | ['long', 'short']
  - 3090 | 3090 | 8.6 | None | None | ['fir03'] | 2 | ['short']
  - h100-1g-10gb | h100_1g.10gb | 9.0 | None | None | ['fir05'] | None | ['short']
- file: 0.1/inventories/written-from-slurm-conf.yaml
  groups:
  - v100-32g | v100-32g | 7.0 | None | None | ['fir04'] | 2 | ['short']
  - t4 | t4 | 7.5 | None | None | ['fir03'] | 1 | ['short']
  - a100 | a100 | 8.0 | None | None | ['fir[01-02]'] | 4 | ['long', 'short']
  - 3090 | 3090 | 8.6 | None | None | ['fir03'] | 2 | ['short']
  - h100-1g-10gb | h100_1g.10gb | 9.0 | None | None | ['fir05'] | None | ['short']
- file: 0.1/inventories/written-from-smi-csv.yaml
  groups:
  - titan-x-pascal | NVIDIA TITAN X (Pascal) | 6.1 | 550.90.07 | 12.4 | [] | 1 | []
  - a30 | NVIDIA A30 | 8.0 | 550.90.07 | 12.4 | [] | 2 | []
- file: 0.1/inventories/written-from-smi-list-txt.yaml
  groups:
  - titan-x-pascal | NVIDIA TITAN X (Pascal) | 6.1 | None | None | [] | 1 | []
  - a30 | NVIDIA A30 | 8.0 | None | None | [] | 2 | []
- file: 0.1/inventories/written-from-smi-table-txt.yaml
  groups:
  - titan-x-pascal | NVIDIA TITAN X (Pascal) | 6.1 | 550.90.07 | 12.4 | [] | 1 | []
  - a30 | NVIDIA A30 | 8.0 | 550.90.07 | 12.4 | [] | 2 | []
- file: 0.1/inventories/written-unresolved-then-aliased.yaml
  groups:
  - a100 | a100 | 8.0 | None | None | ['gpu1'] | 4 | ['batch']
  - unresolved | unknown@gpu2 | 8.9 | None | None | ['gpu2'] | 4 | ['batch']
