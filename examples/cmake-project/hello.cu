#include <cstdio>

__global__ void hello() {
#ifdef __CUDA_ARCH__
    printf("running the code for %d\n", __CUDA_ARCH__);
#endif
}

int main() {
    hello<<<1, 1>>>();
    cudaError_t error = cudaGetLastError();
    error = error ? error : cudaDeviceSynchronize();
    if (error)
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
    return error != cudaSuccess;
}
