#include "world.h"

int cudaRuntimeGetVersion(int *version) { *version = number("level"); return 0; }

int cudaDriverGetVersion(int *version) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    *version = 0;
    return driver ? CALL(driver, "cuDriverGetVersion", version) : 0;
}

int cudaGetDeviceCount(int *count) {
    void *driver;
    FAULT(-1);
    return start_runtime(number("level"), &driver) ?: CALL(driver, "cuDeviceGetCount", count);
}
