// A driver and a runtime whose device memory the host cannot touch, as with the real ones. Freed memory is unmapped.
//
// Every module has the kernels `saxpy(int n, float a, const float *x, float *y)` and `nothing()`. Linear copies and
// direct launches do their work. With OLD_DRIVER, nothing tells a kernel's parameters.
#define _GNU_SOURCE
#include <stdint.h>
#include <string.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
static char *map(size_t size, int is_readable) {
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, is_readable ? PAGE_READWRITE : PAGE_NOACCESS);
}
static void unmap(char *start, size_t size) { VirtualFree(start, 0, MEM_RELEASE); }
#else
#include <sys/mman.h>
static char *map(size_t size, int is_readable) {
    return mmap(NULL, size, is_readable ? PROT_READ | PROT_WRITE : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
static void unmap(char *start, size_t size) { munmap(start, size); }
#endif

enum { SUCCESS, INVALID_VALUE, INVALID_HANDLE = 400, NOT_FOUND = 500 };
enum { MEMORY_TYPE = 2, IS_MANAGED = 8, RANGE_START = 11, RANGE_SIZE = 12 };
enum { HOST = 1, DEVICE, MANAGED, MOST_BLOCKS = 4096, SLACK = 4096 };

// Memory. The bytes of a device block lie in a second mapping. A block of the host has slack, so an overrun is silent.

typedef struct { char *start, *bytes; size_t size; int type; } Block;

static Block blocks[MOST_BLOCKS];

static Block *find(const void *address) {
    for (Block *block = blocks; block < blocks + MOST_BLOCKS; block++) {
        if ((size_t)((const char *)address - block->start) < block->size) return block;
    }
    return NULL;
}

static void *reach(const void *address) {
    Block *block = find(address);
    return block ? block->bytes + ((const char *)address - block->start) : (void *)address;
}

static int allocate(void **address, size_t size, int type) {
    Block *unused = blocks;
    while (unused->size) unused++;
    char *bytes = map(size + SLACK, 1);
    *unused = (Block){type == DEVICE ? map(size + SLACK, 0) : bytes, bytes, size, type};
    *address = unused->start;
    return SUCCESS;
}

int cudaMalloc(void **address, size_t size) { return allocate(address, size, DEVICE); }
int cudaMallocHost(void **address, size_t size) { return allocate(address, size, HOST); }
int cudaMallocManaged(void **address, size_t size) { return allocate(address, size, MANAGED); }

int cudaFree(void *address) {
    Block *block = find(address);
    if (!block || block->start != address) return address ? INVALID_VALUE : SUCCESS;
    unmap(block->start, block->size + SLACK);
    if (block->type == DEVICE) unmap(block->bytes, block->size + SLACK);
    *block = (Block){0};
    return SUCCESS;
}

int cudaDeviceReset(void) {
    for (int i = 0; i < MOST_BLOCKS; i++) cudaFree(blocks[i].start);
    return SUCCESS;
}

int cuPointerGetAttribute(void *value, int attribute, void *address) {
    Block *block = find(address);
    if (!block) return INVALID_VALUE;
    switch (attribute) {
    case MEMORY_TYPE: *(int *)value = block->type == HOST ? HOST : DEVICE; return SUCCESS;
    case IS_MANAGED: *(int *)value = block->type == MANAGED; return SUCCESS;
    case RANGE_START: *(void **)value = block->start; return SUCCESS;
    case RANGE_SIZE: *(size_t *)value = block->size; return SUCCESS;
    default: return INVALID_VALUE;
    }
}

int cudaMemcpy(void *to, const void *from, size_t size) {
    if (size > 0 && (!to || !from)) return INVALID_VALUE;
    memmove(reach(to), reach(from), size);
    return SUCCESS;
}

typedef struct { size_t extent[3]; int format, channels; } ArrayDescriptor;

// Every array has one float in each element.
int cuArray3DGetDescriptor_v2(ArrayDescriptor *descriptor) {
    descriptor->format = 0x20;
    descriptor->channels = 1;
    return SUCCESS;
}

int cudaMalloc3DArray(void **array) {
    *array = blocks;
    return SUCCESS;
}

// Kernels. A module's next function takes the handle of its last, as happens after a module is unloaded.

typedef struct { const char *name; size_t count; int is_of_library; } Kernel;

static const size_t SIZES[] = {4, 4, 8, 8};
static Kernel function, kernel;
static _Thread_local int last_error;

static int get(Kernel **found, Kernel *place, const char *name) {
    int is_saxpy = strcmp(name, "saxpy") == 0;
    if (!is_saxpy && strcmp(name, "nothing") != 0) return NOT_FOUND;
    *(*found = place) = (Kernel){is_saxpy ? "saxpy" : "nothing", is_saxpy ? 4 : 0, place == &kernel};
    return SUCCESS;
}

int cuModuleGetFunction(Kernel **found, void *module, const char *name) { return get(found, &function, name); }
int cuLibraryGetKernel(Kernel **found, void *library, const char *name) { return get(found, &kernel, name); }
int cudaPeekAtLastError(void) { return last_error; }

int cudaGetLastError(void) {
    int error = last_error;
    last_error = SUCCESS;
    return error;
}

int cudaSetDevice(int device) { return device == 0 ? SUCCESS : (last_error = 101); }

#ifndef OLD_DRIVER
static int describe(Kernel *it, int is_of_library, size_t index, size_t *size) {
    if (it->is_of_library != is_of_library) return INVALID_HANDLE;
    if (index >= it->count) return INVALID_VALUE;
    *size = SIZES[index];
    return SUCCESS;
}

int cuFuncGetParamInfo(Kernel *it, size_t index, size_t *at, size_t *size) { return describe(it, 0, index, size); }
int cuKernelGetParamInfo(Kernel *it, size_t index, size_t *at, size_t *size) { return describe(it, 1, index, size); }

int cudaFuncGetParamInfo(Kernel *it, size_t index, size_t *offset, size_t *size) {
    int status = describe(it, 1, index, size);
    return status == SUCCESS ? SUCCESS : (last_error = status);
}

int cuFuncGetName(const char **name, Kernel *it) {
    *name = it->name;
    return SUCCESS;
}

int cudaFuncGetName(const char **name, Kernel *it) { return cuFuncGetName(name, it); }
#endif

static int run(Kernel *it, void **table, void **extra) {
    if (it->count == 0) return SUCCESS;
    if (!table && !extra) return INVALID_VALUE;
    struct { int n; float a; float *x, *y; } values;
    if (table) {
        char *next = (char *)&values;
        for (size_t i = 0; i < it->count; i++) next = mempcpy(next, table[i], SIZES[i]);
    } else {
        memcpy(&values, extra[1], *(size_t *)extra[3]);
    }
    float *x = reach(values.x), *y = reach(values.y);
    for (int i = 0; i < values.n; i++) y[i] += values.a * x[i];
    return SUCCESS;
}

struct dim3 { unsigned x, y, z; };

int cuLaunchKernel(Kernel *it, int gx, int gy, int gz, int x, int y, int z, int shared, void *stream, void **table,
                   void **extra) {
    return run(it, table, extra);
}

int cudaLaunchKernel(Kernel *it, struct dim3 grid, struct dim3 block, void **table) { return run(it, table, NULL); }

#define ALIAS(name, target) extern __typeof__(target) name __attribute__((alias(#target)));
ALIAS(cuMemAlloc_v2, cudaMalloc)
ALIAS(cuMemFree_v2, cudaFree)
ALIAS(cudaFreeHost, cudaFree)

// These only have to be there.
#define IDLE(name) int name(void) { return SUCCESS; }
IDLE(cuCtxGetCurrent) IDLE(cuDeviceGetName) IDLE(cuDeviceGetPCIBusId) IDLE(cudaDeviceGetPCIBusId)
IDLE(cudaDeviceSynchronize) IDLE(cudaStreamCreate) IDLE(cudaStreamDestroy) IDLE(cudaFreeArray)
IDLE(cuModuleLoadData) IDLE(cuModuleUnload) IDLE(cuLibraryLoadData) IDLE(cuLibraryUnload)
IDLE(cudaHostRegister) IDLE(cudaHostUnregister) IDLE(cuMemHostRegister_v2)
IDLE(cudaMemcpyAsync) IDLE(cudaMemcpy2D) IDLE(cudaMemcpy2DAsync) IDLE(cudaMemcpy2DToArray) IDLE(cudaMemcpy2DFromArray)
IDLE(cudaMemcpyToArray) IDLE(cudaMemcpyFromArray) IDLE(cudaMemcpyToSymbol) IDLE(cudaMemcpyFromSymbol)
IDLE(cudaMemcpy3D) IDLE(cudaMemcpy3DAsync) IDLE(cudaMemcpy3DPeer) IDLE(cudaMemcpyBatchAsync)
IDLE(cudaMemcpy3DBatchAsync) IDLE(cuMemcpy) IDLE(cuMemcpyHtoD_v2) IDLE(cuMemcpyDtoH_v2) IDLE(cuMemcpyDtoHAsync_v2)
IDLE(cuMemcpy2D_v2) IDLE(cuMemcpy2DUnaligned_v2) IDLE(cuMemcpy3D_v2) IDLE(cuMemcpyBatchAsync_v2)
IDLE(cuMemcpy3DBatchAsync_v2) IDLE(cuLaunchKernelEx) IDLE(cuLaunchCooperativeKernel)
IDLE(cuLaunchCooperativeKernelMultiDevice) IDLE(cudaLaunchKernelExC) IDLE(cudaLaunchCooperativeKernel)
IDLE(cudaGraphCreate) IDLE(cudaGraphDestroy) IDLE(cudaGraphAddMemcpyNode) IDLE(cudaGraphAddMemcpyNode1D)
IDLE(cudaGraphAddKernelNode) IDLE(cudaGraphKernelNodeSetParams) IDLE(cudaGraphAddNode) IDLE(cuGraphAddKernelNode_v2)
IDLE(cuGraphAddMemcpyNode) IDLE(cuGraphAddNode_v2)
