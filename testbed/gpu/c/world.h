/* The simulated machine, as every stand-in sees it. See build.py for the files. */
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The hosts' glibc can be older than this machine's. */
#ifdef __x86_64__
__asm__(".symver dlopen,dlopen@GLIBC_2.2.5");
__asm__(".symver dlsym,dlsym@GLIBC_2.2.5");
#endif

#define MAX_GPUS 64
#define FAULT(gpu) do { int code_ = fault(__func__, gpu); if (code_) return code_; } while (0)
#define CALL(library, name, ...) ((int (*)())dlsym(library, name))(__VA_ARGS__)

/* build.py writes "key=value key=value" over this in each copy. */
static volatile char settings[128] = "@SETTINGS@";

typedef struct { unsigned vendor, id; int major, minor, sms, mib, index, slice; char name[96]; } Gpu;

static inline const char *setting(const char *key) {
    static char value[64];
    char copy[sizeof settings + 1] = " ", wanted[32];
    for (size_t i = 0; i < sizeof settings; i++) copy[i + 1] = settings[i];
    snprintf(wanted, sizeof wanted, " %s=", key);
    char *found = strstr(copy, wanted);
    value[0] = 0;
    if (found) sscanf(found + strlen(wanted), "%63s", value);
    return value;
}

static inline int number(const char *key) { return atoi(setting(key)); }

static inline FILE *open_file(const char *path) {
    char full[1024];
    snprintf(full, sizeof full, "%s%s", getenv("SIMULATED_ROOT") ? getenv("SIMULATED_ROOT") : "", path);
    return fopen(full, "r");
}

static inline int fault(const char *name, int gpu) {
    FILE *file = open_file("/etc/simulated/faults");
    char line[256], what[96], value[32];
    int result = 0;
    while (file && fgets(line, sizeof line, file)) {
        int only = gpu;
        if (sscanf(line, "%95s %31s %d", what, value, &only) < 2 || strcmp(what, name) || only != gpu) continue;
        if (!strcmp(value, "crash")) raise(SIGSEGV);
        if (!strcmp(value, "hang")) sleep(600);
        result = atoi(value);
    }
    if (file) fclose(file);
    return result;
}

static inline int read_gpus(Gpu *gpus) {
    FILE *file = open_file("/etc/simulated/gpus");
    char line[256];
    int count = 0;
    while (file && count < MAX_GPUS && fgets(line, sizeof line, file)) {
        Gpu *g = &gpus[count];
        if (sscanf(line, "%x:%x %d.%d %d %d %95[^\n]", &g->vendor, &g->id, &g->major, &g->minor, &g->sms, &g->mib,
                   g->name) != 7) continue;
        int cc = g->major * 10 + g->minor, branch = number("version");
        if ((cc < 50 && branch > 470) || (cc < 75 && branch > 580)) continue;
        g->index = count++;
        g->slice = -1;
    }
    if (file) fclose(file);
    return count;
}

enum { MODULE_OK, MODULE_ABSENT, MODULE_OTHER };

static inline int module_state(void) {
    char loaded[64] = "";
    FILE *file = open_file(number("wsl") ? "/dev/dxg" : "/sys/module/nvidia/version");
    if (!file) return MODULE_ABSENT;
    if (!number("wsl") && fscanf(file, "%63s", loaded) != 1) loaded[0] = 0;
    fclose(file);
    return number("wsl") || !strcmp(loaded, setting("version")) ? MODULE_OK : MODULE_OTHER;
}

static inline void uuid_text(const Gpu *gpu, char *text) {
    sprintf(text, "%s-51515151-5151-5151-5151-51515151%02x%02x", gpu->slice < 0 ? "GPU" : "MIG", gpu->slice + 1,
            gpu->index);
}

static inline Gpu mig_slice(Gpu gpu, int slice) {
    int slices = fault("mig", gpu.index);
    gpu.slice = slice;
    gpu.sms /= slices;
    gpu.mib /= slices;
    return gpu;
}

/* What a CUDA runtime of release `level` finds when it starts. */
static inline int start_runtime(int level, void **driver) {
    int offered = 0;
    if (!(*driver = dlopen("libcuda.so.1", RTLD_NOW))) return 35;
    int code = CALL(*driver, "cuDriverGetVersion", &offered);
    if (code) return code;
    if (level >= 11000 ? offered / 1000 < level / 1000 : offered < level) return 35;
    return CALL(*driver, "cuInit", 0);
}
