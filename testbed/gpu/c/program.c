/* What the stand-in nvcc builds: it starts the runtime and launches a kernel of the target that it was built for.
   Silent on success; otherwise it prints the CUDA error and the call. */
#include "world.h"

static int fail(int code, const char *call) {
    printf("error %d %s\n", code, call);
    return 1;
}

static int run(void) {
    void *driver, *context, *module;
    char image[96];
    int code, level = 0, target = 0;
    /* nvcc is a shell script, so it appends the build's settings instead of patching them in. */
    FILE *self = fopen("/proc/self/exe", "r");
    if (!self || fseek(self, -16, SEEK_END) || fscanf(self, "%d %d", &level, &target) != 2) return 2;
    if ((code = start_runtime(level, &driver)) || (code = CALL(driver, "cuDevicePrimaryCtxRetain", &context, 0)))
        return fail(code, "cudaMalloc");
    CALL(driver, "cuCtxSetCurrent", context);
    if ((code = fault("program", CALL(driver, "simulatedIndex")))) return fail(code, "cudaGetLastError");
    sprintf(image, "simulated cubin level=%d target=%d", level, target);
    if (!CALL(driver, "cuModuleLoadData", &module, image)) return 0;
    sprintf(image, "// simulated ptx level=%d target=%d", level, target);
    return (code = CALL(driver, "cuModuleLoadData", &module, image)) ? fail(code, "cudaGetLastError") : 0;
}

/* glibc's own start-up code would tie the program to this machine's glibc. */
#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void) { exit(run()); }
