/* cuBLAS and the toolkit's other libraries: only their presence and version matter. */
#include "world.h"

int cublasGetProperty(int property, int *value) {
    int parts[3] = {0};
    sscanf(setting("version"), "%d.%d.%d", &parts[0], &parts[1], &parts[2]);
    if (property < 0 || property > 2) return 7;
    *value = parts[property];
    return 0;
}
