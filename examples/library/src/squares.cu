#include "squares.h"

constexpr int THREADS = 256;

__global__ void square(float *values, int count) {
    int index = blockIdx.x * THREADS + threadIdx.x;
    if (index < count)
        values[index] *= values[index];
}

const char *squares_compute(float *values, int count) {
    if (count <= 0)
        return nullptr;
    size_t size = count * sizeof *values;
    float *on_gpu = nullptr;
    cudaError_t error = cudaMalloc(&on_gpu, size);
    if (!error)
        error = cudaMemcpy(on_gpu, values, size, cudaMemcpyHostToDevice);
    if (!error) {
        square<<<(count - 1) / THREADS + 1, THREADS>>>(on_gpu, count);
        error = cudaGetLastError();
    }
    if (!error)
        error = cudaMemcpy(values, on_gpu, size, cudaMemcpyDeviceToHost);
    cudaFree(on_gpu);
    return error ? cudaGetErrorName(error) : nullptr;
}
