// Compiles only if each declared function is called as the real header says. Enumerations and
// handles count as the integers and pointers that they are.
#include <cstddef>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <nvml.h>
#include <nvrtc.h>
#include <type_traits>
#include <zlib.h>
#include <zstd.h>

#include "core/probe/cuda_abi.h"
#include "read/binary/fatbin/compression_abi.h"

template <class Ours, class Real> constexpr bool alike() {
    using Our = std::remove_cv_t<Ours>;
    using Their = std::remove_cv_t<Real>;
    if constexpr (std::is_pointer_v<Our> && std::is_pointer_v<Their>)
        return alike<std::remove_pointer_t<Our>, std::remove_pointer_t<Their>>();
    else if constexpr (std::is_void_v<Our>)
        return std::is_void_v<Their> || std::is_class_v<Their>;
    else if constexpr (std::is_enum_v<Their>)
        return std::is_integral_v<Our> && sizeof(Our) == sizeof(Their);
    else if constexpr (std::is_class_v<Our>)
        return std::is_class_v<Their> && sizeof(Our) >= sizeof(Their);
    else
        return std::is_same_v<Our, Their>;
}

template <class OurResult, class... Ours, class RealResult, class... Real>
constexpr bool same_call(OurResult (*)(Ours...), RealResult (*)(Real...)) {
    return alike<OurResult, RealResult>() && (alike<Ours, Real>() && ...);
}

static_assert(!alike<int *, size_t *>() && !alike<void **, int *>(), "the comparison can fail");

#define COMPARE(required, result, name, parameters)                                                \
    static_assert(same_call(static_cast<std::add_pointer_t<result parameters>>(nullptr),           \
                            static_cast<decltype(&name)>(nullptr)),                                \
                  #name);

NVML_FUNCTIONS(COMPARE)
CUDART_FUNCTIONS(COMPARE)
DRIVER_FUNCTIONS(COMPARE)
NVRTC_FUNCTIONS(COMPARE)
ZLIB_FUNCTIONS(COMPARE)
ZSTD_FUNCTIONS(COMPARE)

#define SAME(ours, real) static_assert(static_cast<long>(ours) == static_cast<long>(real), #ours)

SAME(ABI_NVML_DRIVER_NOT_LOADED, NVML_ERROR_DRIVER_NOT_LOADED);
SAME(ABI_NVML_NO_PERMISSION, NVML_ERROR_NO_PERMISSION);
SAME(ABI_NVML_VERSION_MISMATCH, NVML_ERROR_LIB_RM_VERSION_MISMATCH);
SAME(ABI_NVML_NAME_SIZE, NVML_DEVICE_NAME_V2_BUFFER_SIZE);
SAME(ABI_NVML_UUID_SIZE, NVML_DEVICE_UUID_V2_BUFFER_SIZE);
SAME(ABI_NVML_DRIVER_SIZE, NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE);
SAME(ABI_CUDA_STUB_LIBRARY, cudaErrorStubLibrary);
SAME(ABI_CUDA_INSUFFICIENT_DRIVER, cudaErrorInsufficientDriver);
SAME(ABI_CUDA_NO_DEVICE, cudaErrorNoDevice);
SAME(ABI_CUDA_INVALID_DEVICE, cudaErrorInvalidDevice);
SAME(ABI_CUDA_DRIVER_MISMATCH, cudaErrorSystemDriverMismatch);
SAME(ABI_CUDA_COMPAT_UNSUPPORTED, cudaErrorCompatNotSupportedOnDevice);
SAME(ABI_CUDA_ATTRIBUTE_MAJOR, cudaDevAttrComputeCapabilityMajor);
SAME(ABI_CUDA_ATTRIBUTE_MINOR, cudaDevAttrComputeCapabilityMinor);
SAME(ABI_CUDA_ATTRIBUTE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(ABI_CUDA_ATTRIBUTE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME(ABI_NVRTC_INVALID_OPTION, NVRTC_ERROR_INVALID_OPTION);
SAME(ABI_NVRTC_COMPILATION, NVRTC_ERROR_COMPILATION);
SAME(ABI_ZLIB_OK, Z_OK);
SAME(ABI_ZLIB_STREAM_END, Z_STREAM_END);
SAME(ABI_ZLIB_RAW_WINDOW, -MAX_WBITS);

SAME(sizeof(NvmlPciInfo), sizeof(nvmlPciInfo_t));
SAME(offsetof(NvmlPciInfo, domain), offsetof(nvmlPciInfo_t, domain));
SAME(offsetof(NvmlPciInfo, bus), offsetof(nvmlPciInfo_t, bus));
SAME(offsetof(NvmlPciInfo, device), offsetof(nvmlPciInfo_t, device));
SAME(offsetof(CudaDeviceProperties, name), offsetof(cudaDeviceProp, name));
SAME(offsetof(CudaDeviceProperties, uuid), offsetof(cudaDeviceProp, uuid));
SAME(sizeof(ZlibStream), sizeof(z_stream));
SAME(offsetof(ZlibStream, avail_in), offsetof(z_stream, avail_in));
SAME(offsetof(ZlibStream, total_in), offsetof(z_stream, total_in));
SAME(offsetof(ZlibStream, next_out), offsetof(z_stream, next_out));
SAME(offsetof(ZlibStream, avail_out), offsetof(z_stream, avail_out));
