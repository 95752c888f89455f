# The JSON keys that release 0.2 added to those of 0.1, each with the type of its value where that
# was not null, and codes of the errors and warnings that each command line gave.
- run: gpuarch -g A100,H100 --for cutlass -f json
  codes: []
  keys: project.assignment=str project.list=str project.name=str project.variable=str
- run: gpuarch -g A100,H100 -f cmake-json
  codes: []
  keys: cudaarchs_plain=str torch=str
- run: gpuarch check -i cluster.yaml -f json hopper-env
  codes: [unserved]
  keys: files[].groups[].absent_kernels files[].groups[].empty_kernels files[].groups[].kernels files[].groups[].used=bool
    files[].needed_by files[].package=str files[].package_version=str unread
- run: gpuarch check -i cluster.yaml -f json needing.dll
  codes: [unserved]
  keys: files[].groups[].absent_kernels=int files[].groups[].empty_kernels=int files[].needed_by=str
- run: gpuarch check -g A100,H100 --driver 580 -f json guarded.o
  codes: [empty-kernel]
  keys: files[].groups[].hosts files[].groups[].kernels[].flaw=str files[].groups[].kernels[].name=str
    files[].groups[].kernels[].source files[].groups[].tags
- run: gpuarch check -i cluster.yaml -f json good.o sealed.7z
  codes: [not-opened]
  keys: unread[].path=str unread[].reason=str
- run: gpuarch check -i cluster.yaml -f json demanding-image.tar
  codes: [image-requirement]
  keys: ''
- run: gpuarch check -i cluster.yaml -f json --archs '75;80;90'
  codes: []
  keys: gencode=str rejected torch=str
- run: gpuarch check -i cluster.yaml --cuda 13.0 -f json partial.json
  codes: []
  keys: compiles[].groups[].cc=str compiles[].groups[].count=int compiles[].groups[].cuda=str compiles[].groups[].cuda_error=str
    compiles[].groups[].driver=str compiles[].groups[].fix compiles[].groups[].gpu=str compiles[].groups[].hosts[]=str
    compiles[].groups[].name=str compiles[].groups[].reason=str compiles[].groups[].served_by=str
    compiles[].groups[].tags[]=str compiles[].groups[].verdict=str compiles[].sources[]=str compiles[].targets[]=str
    compiles[].toolkit.nvcc compiles[].toolkit.version=str groups[].cc=str groups[].count=int groups[].cuda=str
    groups[].cuda_error=str groups[].driver=str groups[].fix groups[].gpu=str groups[].hosts[]=str
    groups[].name=str groups[].reason=str groups[].served_by=str groups[].tags[]=str groups[].verdict=str
    unread version=int
- run: gpuarch slim -g H100 --driver 580 --dry-run -f json good-env hopper.o
  codes: []
  keys: bytes_after=int bytes_before=int capabilities[]=str dry_run=bool files[].bytes_after=int files[].bytes_before=int
    files[].package=str files[].path=str files[].result=str ptx=str version=int
