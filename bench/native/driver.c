// A driver whose functions do almost nothing, so that the binding is what is timed.
// Every output differs from the one before: a binding cannot skip a write-back as unchanged.
#include <pthread.h>
#include <semaphore.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { OUT_OF_MEMORY = 2, QUEUE = 4096 };

typedef struct { int type, id; } Location;
typedef struct { char reserved[64]; } IpcHandle;

static __thread __attribute__((tls_model("initial-exec"))) unsigned calls;

int cuCtxSynchronize(void) { return 0; }
int cuStreamQuery(void *stream) { return stream == NULL; }
int cuMemsetD32_v2(uint64_t to, unsigned value, size_t count) { return to + value + count == 0; }
int cuParamSetf(void *function, int offset, float value) { return !function && offset && value < 0; }
int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t count) { return !to || !from || !count; }
int cuMemPrefetchAsync_v2(uint64_t at, size_t count, Location where) { return at + count + where.id == 0; }
int cuLaunchKernel(void) { return 0; }

int cuDeviceGetCount(int *count) {
    *count = ++calls;
    return 0;
}

int cuCtxGetCurrent(void **context) {
    *context = (void *)((uintptr_t)++calls * 16 + 16);
    return 0;
}

int cuGetErrorName(int error, const char **name) {
    *name = (error + ++calls) % 2 ? "CUDA_SUCCESS" : "CUDA_ERROR_UNKNOWN";
    return 0;
}

int cuDeviceGetName(char *name, int length) {
    memset(name, ++calls, length);
    return 0;
}

int cuModuleGetFunction(void **function, void *module, const char *name) {
    *function = (char *)module + ++calls + name[0];
    return 0;
}

int cuIpcOpenMemHandle_v2(uint64_t *at, IpcHandle handle) {
    *at = ++calls + handle.reserved[63];
    return 0;
}

// The driver's own thread. It runs a whole job for each wake-up, so that little of the time is the hand-over.
static sem_t wanted, done;
static void (*job)(void);

static void *serve(void *unused) {
    for (;;) {
        while (sem_wait(&wanted)) {}
        job();
        sem_post(&done);
    }
    return unused;
}

static void start(void) {
    pthread_t thread;
    sem_init(&wanted, 0, 0);
    sem_init(&done, 0, 0);
    pthread_create(&thread, NULL, serve, NULL);
}

static void on_driver_thread(void (*work)(void)) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start);
    job = work;
    sem_post(&wanted);
    while (sem_wait(&done)) {}
}

static struct { void (*function)(void *); void *data; } queue[QUEUE];
static int queued;

static void drain(void) {
    for (int i = 0; i < queued; i++) queue[i].function(queue[i].data);
    queued = 0;
}

int cuLaunchHostFunc(void *stream, void (*function)(void *), void *data) {
    (void)stream;
    if (queued == QUEUE) return OUT_OF_MEMORY;
    queue[queued].function = function;
    queue[queued++].data = data;
    return 0;
}

// Ferrule asks, to learn whether a stream callback runs once.
int cuStreamIsCapturing(void *stream, int *status) {
    (void)stream;
    *status = 0;
    return 0;
}

int cuStreamSynchronize(void) {
    on_driver_thread(drain);
    return 0;
}

static struct { size_t (*shared_memory)(int); int limit; size_t total; } sweep;

static void try_block_sizes(void) {
    sweep.total = 0;
    for (int size = 1; size <= sweep.limit; size++) sweep.total += sweep.shared_memory(size);
}

int cuOccupancyMaxPotentialBlockSize(int *grid, int *block, void *function, size_t (*shared_memory)(int),
                                     size_t fixed, int limit) {
    (void)function;
    sweep.shared_memory = shared_memory;
    sweep.limit = limit;
    on_driver_thread(try_block_sizes);
    *grid = ++calls;
    *block = sweep.total + fixed;
    return 0;
}
