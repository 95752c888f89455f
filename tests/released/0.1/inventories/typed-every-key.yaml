# Every key of format version 1. Later releases must open this file as it is.
version: 1
x-training: &training
  tags: [train]
  driver: 535.104.05
groups:
  - <<: *training
    name: volta
    gpu: Tesla V100-SXM2-32GB
    hosts: gpu[01-08]
    count: 8
    cuda: "12.4"
  - <<: [*training]
    name: viz
    gpu: rtx6000
    hosts: [viz1, "viz[2-3]"]
    driver: 570.10
  - cc: sm_90
    tags: serve
  - gpu: Prototype X
    cc: 12.1
  - gpu: u250
aliases:
  rtx6000: Quadro RTX 6000
  u250: not-nvidia
policy:
  ptx: none
  minimal: true
  require: [fp16, wmma]
  variant: plain
  verify: compile
  cuda: "12.9"
  torch: "2.8"
  strict: false
  allow-uncovered: false
  allow-partial: false
