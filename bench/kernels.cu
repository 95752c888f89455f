// A set of kernels of ordinary weight: tiled matrix products, reductions and stencils, each in
// several sizes and types, as libraries instantiate them.

template <class T, int Tile> __global__ void multiply(const T *a, const T *b, T *c, int n) {
    __shared__ T left[Tile][Tile + 1], right[Tile][Tile + 1];
    int row = blockIdx.y * Tile + threadIdx.y, column = blockIdx.x * Tile + threadIdx.x;
    T sum = 0;
    for (int start = 0; start < n; start += Tile) {
        left[threadIdx.y][threadIdx.x] = a[row * n + start + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + column];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < Tile; k++)
            sum += left[threadIdx.y][k] * right[k][threadIdx.x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

template <class T, int Items> __global__ void softmax(const T *in, T *out) {
    T values[Items], total = 0;
#pragma unroll
    for (int i = 0; i < Items; i++)
        total += values[i] = exp(in[(blockIdx.x * Items + i) * 32 + threadIdx.x]);
    for (int offset = 16; offset; offset /= 2)
        total += __shfl_xor_sync(~0u, total, offset);
#pragma unroll
    for (int i = 0; i < Items; i++)
        out[(blockIdx.x * Items + i) * 32 + threadIdx.x] = values[i] / total;
}

template <class T, int Radius> __global__ void blur(const T *in, const T *weights, T *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    T sum = 0;
#pragma unroll
    for (int dy = -Radius; dy <= Radius; dy++)
#pragma unroll
        for (int dx = -Radius; dx <= Radius; dx++)
            sum += in[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)] * *weights++;
    out[y * n + x] = sum;
}

#define INSTANTIATE(T, N)                                                                          \
    template __global__ void multiply<T, N>(const T *, const T *, T *, int);                       \
    template __global__ void softmax<T, N>(const T *, T *);                                        \
    template __global__ void blur<T, N / 4>(const T *, const T *, T *, int);
#define INSTANTIATE_SIZES(T)                                                                       \
    INSTANTIATE(T, 4) INSTANTIATE(T, 8) INSTANTIATE(T, 16) INSTANTIATE(T, 24) INSTANTIATE(T, 32)

INSTANTIATE_SIZES(float)
INSTANTIATE_SIZES(double)
