"""Prints what a workload computed, and where its CUDA libraries came from, as JSON."""

import hashlib
import json
import re
from pathlib import Path

import numpy


def report(results):
    digests = {}
    for name, values in results.items():
        array = numpy.ascontiguousarray(values)
        assert numpy.isfinite(array).all() and array.any(), name
        digests[name] = hashlib.sha256(array.tobytes()).hexdigest()
    maps = Path("/proc/self/maps").read_text()
    libraries = re.findall(r"/\S*/lib(?:cublas|cudnn|cufft|curand|cusolver|cusparse|nccl)\S*", maps)
    print(json.dumps({"results": digests, "libraries": sorted(set(libraries))}))
