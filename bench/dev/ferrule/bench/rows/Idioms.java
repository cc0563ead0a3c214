package dev.ferrule.bench.rows;

import dev.ferrule.bench.Goal;
import dev.ferrule.bench.Row;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import org.bytedeco.cuda.cublas.cublasLogCallback;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.cudart.cudaExtent;
import org.bytedeco.cuda.cudart.cudaMemcpy3DParms;
import org.bytedeco.cuda.cudart.cudaPitchedPtr;
import org.bytedeco.cuda.cudart.cudaResourceViewDesc;
import org.bytedeco.cuda.cudart.dim3;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.nvcomp.nvcompBatchedCascadedDecompressOpts_t;
import org.bytedeco.cuda.nvjpeg.nvjpegDevAllocatorV2_t;
import org.bytedeco.cuda.nvjpeg.tDevMallocV2;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Threads;

/** What programs that use these classes do most, written as they write it. */
@State(Scope.Thread)
public class Idioms {
    private final Pointer device = Samples.address();
    private final cudaPitchedPtr volume = new cudaPitchedPtr();
    private final cudaMemcpy3DParms copy = new cudaMemcpy3DParms();
    private final int[] array = new int[1];
    private final IntBuffer direct = ByteBuffer.allocateDirect(4).order(ByteOrder.nativeOrder()).asIntBuffer();
    private String name = "scale_and_add_kernel";
    private int n;

    /** The logger, and an alias of it whose {@code call} is still the native one. */
    @State(Scope.Thread)
    public static class Logging {
        final cublasLogCallback logger = new Samples.Logger();
        final cublasLogCallback throughC = new cublasLogCallback(logger);
        final BytePointer message = Samples.text(32);
    }

    /** An allocator as it comes back out of nvJPEG's struct. */
    @State(Scope.Thread)
    public static class Allocating {
        final Pointer block = Samples.address();
        final tDevMallocV2 allocator = new tDevMallocV2() {
            @Override
            @SuppressWarnings("rawtypes")
            public int call(Pointer context, PointerPointer result, long size, CUstream_st stream) {
                result.put(0, block);
                return 0;
            }
        };
        final tDevMallocV2 throughC = new nvjpegDevAllocatorV2_t().dev_malloc(allocator).dev_malloc();
        final PointerPointer<Pointer> result = new PointerPointer<>(1);
        final CUstream_st stream = new CUstream_st(block);
    }

    @Benchmark
    @Row(value = "New `cudaResourceViewDesc`, five setters, close", goal = Goal.LEVEL_TUNED)
    public void viewDesc() {
        try (cudaResourceViewDesc view = new cudaResourceViewDesc()) {
            view.format(cudart.cudaResViewFormatFloat1).width(++n).height(64).depth(1).lastLayer(3);
        }
    }

    @Benchmark
    @Row(value = "New cascaded options, set, zero `reserved()`, close", goal = Goal.LEVEL_TUNED)
    public void cascadedOptions() {
        try (nvcompBatchedCascadedDecompressOpts_t options = new nvcompBatchedCascadedDecompressOpts_t()) {
            options.backend(++n & 1);
            Pointer.memset(options.reserved(), 0, 60);
        }
    }

    @Benchmark
    @Row(value = "Describe a 3-D copy", goal = Goal.LEVEL_TUNED)
    public void copy3d() {
        try (cudaMemcpy3DParms parameters = new cudaMemcpy3DParms();
                cudaExtent extent = cudart.make_cudaExtent(++n, 4, 4);
                cudaPitchedPtr source = cudart.make_cudaPitchedPtr(device, 512, 64, 4)) {
            parameters.srcPtr(source).dstPtr(volume).extent(extent).kind(cudart.cudaMemcpyHostToDevice);
        }
    }

    @Benchmark
    @Row(value = "Pack three kernel arguments, in a `PointerScope`", goal = Goal.LEVEL_TUNED)
    public long kernelArguments() {
        return Samples.scoped(() -> Samples.kernelArguments(device.address(), ++n).address());
    }

    @Benchmark
    @Row(value = "New `IntPointer(1)` as an output, never closed", goal = Goal.LEVEL_TUNED)
    public int unclosedOutput() {
        IntPointer count = new IntPointer(1);
        cudart.cuDeviceGetCount(count);
        return count.get();
    }

    @Benchmark
    @Row(value = "`String` to `BytePointer` and back", goal = Goal.LEVEL_TUNED)
    public String string() {
        try (BytePointer bytes = new BytePointer(name)) {
            return bytes.getString();
        }
    }

    @Benchmark
    @Row(value = "New callback, close", goal = Goal.LEVEL_TUNED)
    public long newCallback() {
        return Samples.close(new Samples.Logger());
    }

    @Threads(Threads.MAX)
    @Benchmark
    @Row(value = "New `dim3`, close", goal = Goal.LEVEL_TUNED)
    public long newDim3() {
        return Samples.close(new dim3(++n, 1, 1));
    }

    @Benchmark
    @Row("Call with an `int[]` output")
    public int arrayOutput() {
        return cudart.cuDeviceGetCount(array);
    }

    @Benchmark
    @Row("Call with a direct buffer")
    public int directBuffer() {
        return cudart.cuDeviceGetCount(direct);
    }

    @Benchmark
    @Row("`cudaGetErrorString(n).getString()`")
    public String errorString() {
        return cudart.cudaGetErrorString(++n & 3).getString();
    }

    @Benchmark
    @Row("Member of a nested struct")
    public long nestedMember() {
        return copy.extent().width();
    }

    @Benchmark
    @Row("Java to C to Java: `cublasLogCallback`")
    public void logCallback(Logging logging) {
        logging.throughC.call(logging.message);
    }

    @Benchmark
    @Row("Java to C to Java: `tDevMallocV2`")
    public int mallocCallback(Allocating allocating) {
        return allocating.throughC.call(device, allocating.result, ++n, allocating.stream);
    }
}
