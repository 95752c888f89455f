"""Prints what the real driver makes of each fat binary: its error code, or 0 when it loads."""

import ctypes
import sys

driver = ctypes.CDLL("libcuda.so.1")
context, module = ctypes.c_void_p(), ctypes.c_void_p()
assert driver.cuInit(0) == 0
assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
assert driver.cuCtxSetCurrent(context) == 0
for path in sys.argv[1:]:
    print(driver.cuModuleLoad(ctypes.byref(module), path.encode()))
