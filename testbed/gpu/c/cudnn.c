/* cuDNN's forward convolution for NCHW floats. Status numbers changed in cuDNN 9. */
#include "world.h"

typedef struct { int n, c, h, w; } Shape;
typedef struct { int pad_h, pad_w, stride_h, stride_w, correlate; } Convolution;
static int gpu = -1;

#define STATUS(before_9, from_9) (number("version") < 9 ? before_9 : from_9)
#define BAD_PARAM STATUS(3, 2000)

size_t cudnnGetVersion(void) { return number("number"); }
size_t cudnnGetCudartVersion(void) { return number("level"); }

int cudnnGetProperty(int property, int *value) {
    int parts[3] = {0};
    sscanf(setting("version"), "%d.%d.%d", &parts[0], &parts[1], &parts[2]);
    if (property < 0 || property > 2) return BAD_PARAM;
    *value = parts[property];
    return 0;
}

const char *cudnnGetErrorString(int status) {
    if (status == STATUS(1, 1001)) return "CUDNN_STATUS_NOT_INITIALIZED";
    if (status == STATUS(2, 4003)) return "CUDNN_STATUS_ALLOC_FAILED";
    if (status == BAD_PARAM) return "CUDNN_STATUS_BAD_PARAM";
    if (status == STATUS(6, 3003)) return number("version") < 9 ? "CUDNN_STATUS_ARCH_MISMATCH" : "CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH";
    return "CUDNN_STATUS_EXECUTION_FAILED";
}

int cudnnCreate(void **handle) {
    void *driver;
    int major, minor;
    if (start_runtime(number("level"), &driver)) return STATUS(1, 1001);
    gpu = CALL(driver, "simulatedIndex");
    FAULT(gpu);
    CALL(driver, "cuDeviceGetAttribute", &major, 75, 0);
    CALL(driver, "cuDeviceGetAttribute", &minor, 76, 0);
    if (major * 10 + minor < number("oldest")) return STATUS(6, 3003);
    *handle = &gpu;
    return 0;
}

int cudnnDestroy(void *handle) { return 0; }
int cudnnCreateTensorDescriptor(Shape **shape) { *shape = calloc(1, sizeof **shape); return 0; }
int cudnnCreateFilterDescriptor(Shape **shape) { *shape = calloc(1, sizeof **shape); return 0; }
int cudnnCreateConvolutionDescriptor(Convolution **settings) { *settings = calloc(1, sizeof **settings); return 0; }

int cudnnSetTensor4dDescriptor(Shape *shape, int format, int type, int n, int c, int h, int w) {
    *shape = (Shape){n, c, h, w};
    return format || type ? BAD_PARAM : 0;
}

int cudnnSetFilter4dDescriptor(Shape *shape, int type, int format, int k, int c, int h, int w) {
    return cudnnSetTensor4dDescriptor(shape, format, type, k, c, h, w);
}

int cudnnSetConvolution2dDescriptor(Convolution *it, int pad_h, int pad_w, int stride_h, int stride_w, int dilation_h,
                                    int dilation_w, int mode, int type) {
    *it = (Convolution){pad_h, pad_w, stride_h, stride_w, mode};
    return dilation_h != 1 || dilation_w != 1 || stride_h < 1 || stride_w < 1 || type ? BAD_PARAM : 0;
}

int cudnnGetConvolutionForwardWorkspaceSize(void *handle, Shape *x, Shape *w, Convolution *it, Shape *y, int algorithm, size_t *bytes) {
    *bytes = algorithm ? 4096 : 0;
    return 0;
}

int cudnnConvolutionForward(void *handle, float *alpha, Shape *xs, float *x, Shape *ws, float *w, Convolution *it,
                            int algorithm, void *workspace, size_t bytes, float *beta, Shape *ys, float *y) {
    FAULT(gpu);
    if (xs->c != ws->c || ys->n != xs->n || ys->c != ws->n || (algorithm && (!workspace || bytes < 4096)) ||
        ys->h != (xs->h + 2 * it->pad_h - ws->h) / it->stride_h + 1 ||
        ys->w != (xs->w + 2 * it->pad_w - ws->w) / it->stride_w + 1) return BAD_PARAM;
    for (int at = 0; at < ys->n * ys->c * ys->h * ys->w; at++) {
        int col = at % ys->w, row = at / ys->w % ys->h, k = at / ys->w / ys->h % ys->c, n = at / ys->w / ys->h / ys->c;
        float sum = 0;
        for (int c = 0; c < xs->c; c++) for (int r = 0; r < ws->h; r++) for (int s = 0; s < ws->w; s++) {
            int i = row * it->stride_h - it->pad_h + (it->correlate ? r : ws->h - 1 - r);
            int j = col * it->stride_w - it->pad_w + (it->correlate ? s : ws->w - 1 - s);
            if (i >= 0 && i < xs->h && j >= 0 && j < xs->w)
                sum += x[((n * xs->c + c) * xs->h + i) * xs->w + j] * w[((k * ws->c + c) * ws->h + r) * ws->w + s];
        }
        y[at] = *alpha * sum + (*beta ? *beta * y[at] : 0);
    }
    y[7] += fault("cudnn-wrong", gpu);
    if (fault("cudnn-nan", gpu)) y[7] = __builtin_nanf("");
    return 0;
}
