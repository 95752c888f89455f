version: 1
groups:
  - {name: mixed, gpu: RTX 3090 + RTX 4090, driver: 32.0.15.6094, tags: "desk, windows"}
  - {gpu: house, hosts: "lab[1-2]"}
aliases:
  house: A100/T4
policy:
  allow-partial: true
