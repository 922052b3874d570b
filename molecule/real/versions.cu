#include <cstdio>
#include <cuda.h>
#include <cuda_runtime.h>
#include <cudnn.h>

__global__ void nothing() {}

int main() {
    int driver = 0, runtime = 0;
    cuDriverGetVersion(&driver);
    cudaRuntimeGetVersion(&runtime);
    std::printf("%d %d %zu\n", driver, runtime, cudnnGetVersion());
}
