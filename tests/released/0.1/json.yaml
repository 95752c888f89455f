# The JSON keys of release 0.1, each with the type of its value where that was not null, and the
# diagnostic codes that each command line gave.
- run: gpuarch -i cluster.yaml -f json
  codes: []
  keys: cudaarchs=str diagnostics gencode=str groups[].cc=str groups[].count=int groups[].cuda=str
    groups[].cuda_error groups[].driver=str groups[].fix groups[].gpu=str groups[].hosts[]=str
    groups[].name=str groups[].reason=str groups[].served_by=str groups[].tags[]=str groups[].verdict=str
    targets[].name=str targets[].verified=str toolkit.nvcc=str toolkit.version=str version=int
- run: gpuarch explain -i every-key.yaml --features -f json
  codes:
  - driver-assumed
  - not-nvidia
  - unverified
  keys: cudaarchs=str diagnostics[].code=str diagnostics[].detail diagnostics[].fix=str diagnostics[].message=str
    diagnostics[].place=str diagnostics[].severity=str gencode=str groups[].cc=str groups[].count=int
    groups[].cuda=str groups[].cuda_error groups[].driver=str groups[].features.atomic-f64=str
    groups[].features.bf16=str groups[].features.clusters=str groups[].features.cp-async=str groups[].features.dp4a=str
    groups[].features.fp16=str groups[].features.fp4=str groups[].features.fp8=str groups[].features.tcgen05=str
    groups[].features.tf32=str groups[].features.tma=str groups[].features.wgmma=str groups[].features.wmma=str
    groups[].fix groups[].gpu=str groups[].hosts[]=str groups[].name=str groups[].reason=str groups[].served_by=str
    groups[].tags[]=str groups[].verdict=str targets[].name=str targets[].verified=str toolkit.nvcc
    toolkit.version=str version=int
- run: gpuarch explain -g V100,A100 -f json
  codes:
  - driver-assumed
  - unserved
  keys: cudaarchs=str diagnostics[].code=str diagnostics[].detail=str diagnostics[].fix=str diagnostics[].message=str
    diagnostics[].place diagnostics[].severity=str gencode=str groups[].cc=str groups[].count
    groups[].cuda groups[].cuda_error=str groups[].driver groups[].fix=str groups[].gpu=str groups[].hosts
    groups[].name=str groups[].reason=str groups[].served_by=str groups[].tags groups[].verdict=str
    targets[].name=str targets[].verified=str toolkit.nvcc=str toolkit.version=str version=int
- run: gpuarch check -i cluster.yaml -f json good.o hopper.o jit.o partial.o
  codes:
  - jit
  - partial
  - unserved
  keys: diagnostics[].code=str diagnostics[].detail=str diagnostics[].fix=str diagnostics[].message=str
    diagnostics[].place=str diagnostics[].severity=str files[].bytes=int files[].containers=int
    files[].groups[].cc=str files[].groups[].count=int files[].groups[].cuda=str files[].groups[].cuda_error=str
    files[].groups[].driver=str files[].groups[].fix=str files[].groups[].gpu=str files[].groups[].hosts[]=str
    files[].groups[].name=str files[].groups[].reason=str files[].groups[].served_by=str files[].groups[].tags[]=str
    files[].groups[].verdict=str files[].path=str files[].targets[]=str files[].toolkit=str files[].unneeded_bytes=int
    files_read=int version=int
- run: gpuarch check -i cluster.yaml -f json kernel.cu
  codes:
  - no-gpu-code
  keys: diagnostics[].code=str diagnostics[].detail diagnostics[].fix=str diagnostics[].message=str
    diagnostics[].place=str diagnostics[].severity=str files files_read=int version=int
- run: gpuarch check -i cluster.yaml -f json --archs "50;80;86;90"
  codes:
  - rejected-entry
  - unneeded
  - unserved
  keys: corrected=str diagnostics[].code=str diagnostics[].detail=str diagnostics[].fix diagnostics[].message=str
    diagnostics[].place diagnostics[].severity=str format=str groups[].cc=str groups[].count=int
    groups[].cuda=str groups[].cuda_error=str groups[].driver=str groups[].fix groups[].gpu=str
    groups[].hosts[]=str groups[].name=str groups[].reason=str groups[].served_by=str groups[].tags[]=str
    groups[].verdict=str listed[]=str rejected[]=str toolkit.nvcc=str toolkit.version=str unneeded[]=str
    version=int
- run: TORCH_CUDA_ARCH_LIST=9.0 CUDA_VISIBLE_DEVICES=0 gpuarch doctor -i cluster.yaml -f json
  codes:
  - unserved
  keys: conclusion=str cuda_device_order cuda_visible_devices=str cudart=str diagnostics[].code=str
    diagnostics[].detail=str diagnostics[].fix=str diagnostics[].message=str diagnostics[].place=str
    diagnostics[].severity=str driver.cuda=str driver.version=str gpus[].cc=str gpus[].cuda_index=int
    gpus[].name=str gpus[].pci=str gpus[].physical_index=int gpus[].uuid=str groups[].cc=str groups[].count=int
    groups[].cuda=str groups[].cuda_error groups[].driver=str groups[].fix groups[].gpu=str groups[].hosts[]=str
    groups[].name=str groups[].reason=str groups[].served_by=str groups[].tags[]=str groups[].verdict=str
    host_compiler.name host_compiler.works=bool inherited[].groups[].cc=str inherited[].groups[].count=int
    inherited[].groups[].cuda=str inherited[].groups[].cuda_error=str inherited[].groups[].driver=str
    inherited[].groups[].fix inherited[].groups[].gpu=str inherited[].groups[].hosts[]=str inherited[].groups[].name=str
    inherited[].groups[].reason=str inherited[].groups[].served_by=str inherited[].groups[].tags[]=str
    inherited[].groups[].verdict=str inherited[].name=str inherited[].value=str nvcc[].cmake=bool
    nvcc[].origin=str nvcc[].path=str nvcc[].torch=bool nvcc[].version=str nvrtc=str toolkit.nvcc=str
    toolkit.version=str torch.cuda=str torch.groups[].cc=str torch.groups[].count=int torch.groups[].cuda=str
    torch.groups[].cuda_error torch.groups[].driver=str torch.groups[].fix torch.groups[].gpu=str
    torch.groups[].hosts[]=str torch.groups[].name=str torch.groups[].reason=str torch.groups[].served_by=str
    torch.groups[].tags[]=str torch.groups[].verdict=str torch.path=str torch.targets[]=str torch.version=str
    version=int
- run: gpuarch doctor -g B200 -f json
  codes: []
  keys: torch.groups[].fix=str torch.groups[].cuda_error=str
