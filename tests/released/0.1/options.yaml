# The option spellings that each command of release 0.1 took, with status 0.
- command: gpuarch flags OPTION
  takes: [-i cluster.yaml, -icluster.yaml, --inventory cluster.yaml, --inventory=cluster.yaml,
    -g A100, --gpu A100, -g H100 --driver 580.95.05, -i cluster.yaml --select train, --local,
    --nvcc ../cuda/bin/nvcc, --nvcc ../cuda, --cuda 13.0, --torch 2.9, --python venv, --ptx none,
    --ptx=highest, --minimal, --minimal=true, --require fp16, --variant plain, --allow-uncovered,
    --allow-uncovered=false, --verify none, --verify compile, --verify run, --kernel kernel.cu,
    --kernel kernel.cu -I . -DX=1, --kernel kernel.cu --include . --define X, --strict, --strict=false,
    -q, --quiet, -h, --help, -V, --version, -o out.txt, --output out.txt, -f json, --format json]
- command: gpuarch explain OPTION
  takes: [-i cluster.yaml, -icluster.yaml, --inventory cluster.yaml, --inventory=cluster.yaml,
    -g A100, --gpu A100, -g H100 --driver 580.95.05, -i cluster.yaml --select train, --local,
    --nvcc ../cuda/bin/nvcc, --nvcc ../cuda, --cuda 13.0, --torch 2.9, --python venv, --ptx none,
    --ptx=highest, --minimal, --minimal=true, --require fp16, --variant plain, --allow-uncovered,
    --allow-uncovered=false, --verify none, --verify compile, --verify run, --kernel kernel.cu,
    --kernel kernel.cu -I . -DX=1, --kernel kernel.cu --include . --define X, --strict, --strict=false,
    -q, --quiet, -h, --help, -V, --version, -o out.txt, --output out.txt, -f json, --format json,
    -f text, --features]
- command: gpuarch check OPTION good.o
  takes: [-i cluster.yaml, -icluster.yaml, --inventory cluster.yaml, --inventory=cluster.yaml,
    -g A100, --gpu A100, -g H100 --driver 580.95.05, -i cluster.yaml --select train, --local,
    --nvcc ../cuda/bin/nvcc, --nvcc ../cuda, --cuda 13.0, --torch 2.9, --python venv, --ptx none,
    --ptx=highest, --minimal, --minimal=true, --require fp16, --variant plain, --allow-uncovered,
    --allow-uncovered=false, --strict, --strict=false, -q, --quiet, -h, --help, -V, --version,
    -o out.txt, --output out.txt, -f json, --format json, -f text, --allow-partial]
- command: gpuarch check OPTION --archs "75;80;90"
  takes: [-i cluster.yaml, -icluster.yaml, --inventory cluster.yaml, --inventory=cluster.yaml,
    -g A100, --gpu A100, -g H100 --driver 580.95.05, -i cluster.yaml --select train, --local,
    --nvcc ../cuda/bin/nvcc, --nvcc ../cuda, --cuda 13.0, --torch 2.9, --python venv, --ptx none,
    --ptx=highest, --minimal, --minimal=true, --require fp16, --variant plain, --allow-uncovered,
    --allow-uncovered=false, --strict, --strict=false, -q, --quiet, -h, --help, -V, --version,
    -o out.txt, --output out.txt, -f json, --format json, -f text, --allow-partial]
- command: gpuarch doctor OPTION
  takes: [-i cluster.yaml, -icluster.yaml, --inventory cluster.yaml, --inventory=cluster.yaml,
    -g A100, --gpu A100, -g H100 --driver 580.95.05, -i cluster.yaml --select train, --local,
    --nvcc ../cuda/bin/nvcc, --nvcc ../cuda, --cuda 13.0, --torch 2.9, --python venv, --strict,
    --strict=false, -q, --quiet, -h, --help, -V, --version, -o out.txt, --output out.txt, -f json,
    --format json, -f text]
- command: gpuarch import OPTION nodes.txt
  takes: [-i cluster.yaml, -icluster.yaml, --inventory cluster.yaml, --inventory=cluster.yaml,
    --local, --strict, --strict=false, -q, --quiet, -h, --help, -V, --version, -o out.txt, --output
      out.txt]
- command: gpuarch exec --no-check OPTION -- true
  takes: [--strict]
- command: gpuarch exec OPTION -- true
  takes: [-i cluster.yaml, -icluster.yaml, --inventory cluster.yaml, --inventory=cluster.yaml,
    -g A100, --gpu A100, -g H100 --driver 580.95.05, -i cluster.yaml --select train, --local,
    --nvcc ../cuda/bin/nvcc, --nvcc ../cuda, --cuda 13.0, --torch 2.9, --python venv, --ptx none,
    --ptx=highest, --minimal, --minimal=true, --require fp16, --variant plain, --allow-uncovered,
    --allow-uncovered=false, --verify none, --verify compile, --verify run, --kernel kernel.cu,
    --kernel kernel.cu -I . -DX=1, --kernel kernel.cu --include . --define X, --strict=false,
    -q, --quiet, -h, --help, -V, --version, --force]
