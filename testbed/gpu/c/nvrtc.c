#include "world.h"

typedef struct { char *source, ptx[256], cubin[256], log[128]; } Program;

int nvrtcVersion(int *major, int *minor) { *major = number("level") / 1000; *minor = number("level") % 1000 / 10; return 0; }

int nvrtcCreateProgram(Program **program, const char *source, const char *name, int headers, void *texts, void *names) {
    *program = calloc(1, sizeof **program);
    (*program)->source = strdup(source);
    return 0;
}

int nvrtcCompileProgram(Program *program, int count, const char **options) {
    int target = number("oldest"), real = 0;
    char name[64] = "", *kernel = strstr(program->source, "__global__ void ");
    FAULT(-1);
    for (int i = 0; i < count; i++) {
        real = sscanf(options[i], "--gpu-architecture=sm_%d", &target) == 1;
        if (!real && sscanf(options[i], "--gpu-architecture=compute_%d", &target) != 1) return 5;
    }
    if (target < number("oldest") || target > number("newest")) {
        strcpy(program->log, "nvrtc: error: invalid value for --gpu-architecture (-arch)");
        return 5;
    }
    if (!kernel || sscanf(kernel, "__global__ void %63[a-z_]", name) != 1) return 6;
    sprintf(program->ptx, "// simulated ptx level=%d target=%d\n.entry %s\n", number("level"), target, name);
    if (real) sprintf(program->cubin, "simulated cubin level=%d target=%d %s", number("level"), target, name);
    return 0;
}

int nvrtcGetPTXSize(Program *program, size_t *size) { *size = strlen(program->ptx) + 1; return 0; }
int nvrtcGetPTX(Program *program, char *text) { strcpy(text, program->ptx); return 0; }
int nvrtcGetCUBINSize(Program *program, size_t *size) { *size = *program->cubin ? strlen(program->cubin) + 1 : 0; return 0; }
int nvrtcGetCUBIN(Program *program, char *text) { strcpy(text, program->cubin); return 0; }
int nvrtcGetProgramLogSize(Program *program, size_t *size) { *size = strlen(program->log) + 1; return 0; }
int nvrtcGetProgramLog(Program *program, char *text) { strcpy(text, program->log); return 0; }
int nvrtcDestroyProgram(Program **program) { free(*program); return 0; }
