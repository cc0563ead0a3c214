// Stands in for libnvcomp's C++ API, and prints each call. It is compiled against the line's own
// headers, so the compiler and not Ferrule's model decides every symbol and vtable slot.

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include <nvcomp/ans.h>
#include <nvcomp/bitcomp.h>
#include <nvcomp/deflate.h>
#include <nvcomp/gdeflate.h>
#include <nvcomp/lz4.h>
#include <nvcomp/nvcompManager.hpp>
#include <nvcomp/snappy.h>
#include <nvcomp/zstd.h>

// Java reads and writes these.
extern "C" {
int live_objects;
int fail_with; // 1: a std::exception; 2: something else
}

namespace nvcomp {

using std::vector;

struct Counted {
    Counted() { live_objects++; }
    ~Counted() { live_objects--; }
};

template <class T> void show(T value) { std::printf(" %lld", (long long) value); }
void show(cudaStream_t stream) { std::printf(stream ? " %p" : " (nil)", (void *) stream); }
void show(const CompressionConfig &config) { std::printf(" compression %zu", config.num_chunks); }
void show(const DecompressionConfig &config) { std::printf(" decompression %zu", config.num_chunks); }

template <class T> void show(T *pointer) {
    std::printf(pointer ? " ->" : " null");
    if (pointer) {
        show(*pointer);
        if constexpr (!std::is_const_v<T>) {
            ++*pointer;
        }
    }
}

template <class T> void show(const vector<T> &elements) {
    std::printf(" [");
    for (const T &element : elements) {
        show(element);
    }
    std::printf(" ]");
}

struct Options {
    const void *bytes;
    size_t size;
    template <class T> Options(const T &options) : bytes(&options), size(sizeof options) {}
};

void show(Options options) {
    std::printf(" ");
    for (size_t i = 0; i < options.size; i++) {
        std::printf("%02x", static_cast<const unsigned char *>(options.bytes)[i]);
    }
}

template <class... T> void record(const char *name, const T &...args) {
    std::printf("%s", name);
    (show(args), ...);
    std::printf("\n");
    std::fflush(stdout);
    if (fail_with == 1) {
        throw std::runtime_error("no r\xc3\xa9sultat");
    } else if (fail_with == 2) {
        throw fail_with;
    }
}

// nvCOMP 4.1's configs have no default constructor.
template <class T> static T blank() {
    if constexpr (std::is_default_constructible_v<T>) {
        return T{};
    } else {
        alignas(T) char zeros[sizeof(T)] = {};
        return *reinterpret_cast<T *>(zeros);
    }
}

#define CONFIG(Name)                                                                             \
    struct Name::Name##Impl : Counted {                                                          \
        nvcompStatus_t status = nvcompErrorInternal;                                             \
    };                                                                                           \
    Name::Name(Name &&) = default;                                                               \
    Name::Name(const Name &) = default;                                                          \
    Name &Name::operator=(Name &&) = default;                                                    \
    Name &Name::operator=(const Name &) = default;                                               \
    Name::~Name() = default;                                                                     \
    nvcompStatus_t *Name::get_status() const { return impl ? &impl->status : nullptr; }          \
    template <> Name config(size_t chunks) {                                                     \
        Name made = blank<Name>();                                                               \
        made.impl = std::make_shared<Name::Name##Impl>();                                        \
        made.num_chunks = chunks;                                                                \
        return made;                                                                             \
    }

template <class T> T config(size_t chunks);
CONFIG(CompressionConfig)
CONFIG(DecompressionConfig)

#ifdef _WIN32
// Upstream imports even the constructors that nvCOMP 4's header defines, and only a call makes the compiler emit one.
template <class T> [[clang::optnone]] void construct() {
    if constexpr (std::is_default_constructible_v<T>) T();
}
template void construct<CompressionConfig>();
template void construct<DecompressionConfig>();
#endif

template <class T> vector<T> configs(size_t count) {
    vector<T> made;
    while (made.size() < count) {
        made.push_back(config<T>(40 + made.size()));
    }
    return made;
}

struct Recorder : nvcompManagerBase, Counted {
    using In = const uint8_t *;
    using Out = uint8_t *;
    using C = CompressionConfig;
    using D = DecompressionConfig;

    C configure_compression(size_t a) { return record("configure", a), config<C>(a); }
    vector<C> configure_compression(const vector<size_t> &a) { return record("configure", a), configs<C>(a.size()); }
    void compress(In a, Out b, const C &c, size_t *d) { record("compress", a, b, c, d); }
    void compress(const In *a, const Out *b, const vector<C> &c, size_t *d) { record("compress", a, b, c, d); }
    D configure_decompression(In a, const size_t *b) { return record("inspect", a, b), config<D>(7); }
    vector<D> configure_decompression(const In *a, size_t b, const size_t *c) {
        return record("inspect", a, b, c), configs<D>(b);
    }
    D configure_decompression(const C &a) { return record("invert", a), config<D>(a.num_chunks); }
    vector<D> configure_decompression(const vector<C> &a) { return record("invert", a), configs<D>(a.size()); }
    void decompress(Out a, In b, const D &c, size_t *d) { record("decompress", a, b, c, d); }
    void decompress(const Out *a, const In *b, const vector<D> &c, const size_t *d) {
        record("decompress", a, b, c, d);
    }
    void decompress(const Out *a, const In *b, const vector<D> &c, const size_t *d, size_t e, const In *f) {
        record("decompress", a, b, c, d, e, f);
    }
    void set_scratch_allocators(const AllocFn_t &, const DeAllocFn_t &) { std::abort(); }
    size_t get_compressed_output_size(In a) { return record("compressed", a), size_t{1} << 40; }
    vector<size_t> get_compressed_output_size(const In *a, size_t b) {
        return record("compressed", a, b), vector<size_t>(b, 11);
    }
    size_t get_decompressed_output_size(In a) { return record("decompressed", a), 12; }
    vector<size_t> get_decompressed_output_size(const In *a, size_t b) {
        return record("decompressed", a, b), vector<size_t>(b, 13);
    }
    void deallocate_gpu_mem() { record("deallocate"); }
};

// The real classes' headers are not included. These have the same constructors, and no more bytes.
#define CONSTRUCTOR(Name, parameters, ...)                                                       \
    __attribute__((used)) Name##Manager parameters { record(#Name, __VA_ARGS__); }

#if NVCOMP_VER_MAJOR >= 5
#define MANAGER(Name)                                                                            \
    struct Name##Manager : Recorder {                                                            \
        CONSTRUCTOR(Name,                                                                        \
                    (size_t a, const nvcompBatched##Name##CompressOpts_t &b,                     \
                     const nvcompBatched##Name##DecompressOpts_t &c, cudaStream_t d,             \
                     ChecksumPolicy e, BitstreamKind f),                                         \
                    a, Options(b), Options(c), d, e, f)                                          \
    };

CompressionConfig::CompressionConfig()
    : uncompressed_buffer_size(), max_compressed_buffer_size(), num_chunks(), compute_checksums() {}
DecompressionConfig::DecompressionConfig() : decomp_data_size(), num_chunks(), checksums_present() {}

std::shared_ptr<nvcompManagerBase> create_manager(const uint8_t *a, cudaStream_t b, ChecksumPolicy c,
                                                  nvcompDecompressBackend_t d, bool e) {
    return record("create", a, b, c, d, e), a ? std::make_shared<Recorder>() : nullptr;
}

nvcompFormatType_t get_compression_format(const uint8_t *a, cudaStream_t b) {
    return record("format", a, b), nvcompFormatType_t::NotSupportedError;
}
#else
#define MANAGER(Name)                                                                            \
    struct Name##Manager : Recorder {                                                            \
        CONSTRUCTOR(Name,                                                                        \
                    (size_t a, const nvcompBatched##Name##Opts_t &b, cudaStream_t c,             \
                     ChecksumPolicy d, BitstreamKind e),                                         \
                    a, Options(b), c, d, e)                                                      \
        CONSTRUCTOR(Name,                                                                        \
                    (size_t a, const nvcompBatched##Name##Opts_t &b, cudaStream_t c, int d,      \
                     ChecksumPolicy e, BitstreamKind f),                                         \
                    a, Options(b), c, d, e, f)                                                   \
    };

std::shared_ptr<nvcompManagerBase> create_manager(const uint8_t *a, cudaStream_t b, ChecksumPolicy c) {
    return record("create", a, b, c), a ? std::make_shared<Recorder>() : nullptr;
}

std::shared_ptr<nvcompManagerBase> create_manager(const uint8_t *a, cudaStream_t b, int c, ChecksumPolicy d) {
    return record("create on a device", a, b, c, d), std::make_shared<Recorder>();
}
#endif

MANAGER(ANS)
MANAGER(Bitcomp)
MANAGER(Deflate)
MANAGER(Gdeflate)
MANAGER(LZ4)
MANAGER(Snappy)
MANAGER(Zstd)

} // namespace nvcomp
