# The option spellings that release 0.2 added to those of 0.1, each taken with status 0.
- command: gpuarch flags OPTION
  takes: [--for cutlass, --for=cutlass, '-f numbers --separator=,', -f cmake-json]
- command: gpuarch explain OPTION
  takes: [--for cutlass]
- command: gpuarch check OPTION good.o
  takes: [--kernels, --no-libraries]
- command: gpuarch check OPTION two-platforms.tar
  takes: [--platform=linux/amd64]
- command: cd project; gpuarch exec OPTION -- true
  takes: [--for cutlass, --force=narrow, --built=../good.o, --no-check]
- command: gpuarch slim --dry-run OPTION good.o
  takes: [-i cluster.yaml, --inventory=cluster.yaml, -g A100, --gpu H100 --driver 580.95.05, -i cluster.yaml
      --select train, --local]
- command: gpuarch slim -g H100 --driver 580 OPTION good.o
  takes: [--dry-run, -o copy.o, --output copy.o, --ptx highest, --ptx 8.0, --ptx none, --allow-uncovered,
    --allow-partial, --strict, --strict=false, -f text, -f json, --format json, -q, --quiet, -h, --help,
    -V, --version]
