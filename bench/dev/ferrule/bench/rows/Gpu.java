package dev.ferrule.bench.rows;

import dev.ferrule.bench.Goal;
import dev.ferrule.bench.Row;
import java.util.List;
import org.bytedeco.cuda.cublas.cublasContext;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.cuda.cudart.cudaMemcpy3DParms;
import org.bytedeco.cuda.global.cublas;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.nvcomp.LZ4Manager;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Real work on a real device, small enough that the host's part shows. */
@State(Scope.Thread)
public class Gpu {
    private static final int COUNT = 256;
    /** Stores its second argument at its first. */
    private static final String KERNEL = """
            .version 7.0
            .target sm_75
            .address_size 64
            .visible .entry store(.param .u64 data, .param .f32 value, .param .u32 count) {
                .reg .u64 %to;
                .reg .f32 %what;
                ld.param.u64 %to, [data];
                ld.param.f32 %what, [value];
                st.f32 [%to], %what;
                ret;
            }
            """;

    private final CUfunc_st function = new CUfunc_st();
    private final FloatPointer x = new FloatPointer();
    private final FloatPointer y = new FloatPointer();
    private PointerPointer<Pointer> arguments;

    /** Apart, so that only its row loads cuBLAS. */
    @State(Scope.Thread)
    public static class Blas {
        final cublasContext handle = new cublasContext();

        @Setup
        public void create() {
            Samples.check(cublas.cublasCreate_v2(handle));
        }
    }

    /** Apart, so that only its row loads nvCOMP. */
    @State(Scope.Thread)
    public static class Compression {
        final LZ4Manager manager = new LZ4Manager(1L << 16);
    }

    /** JMH may run each iteration on another thread of its pool, and a context is current on one thread. */
    @Setup(Level.Iteration)
    public void prepare() {
        Samples.check(cudart.cudaSetDevice(0));
        if (!function.isNull()) {
            return;
        }
        for (FloatPointer vector : List.of(x, y)) {
            Samples.check(cudart.cudaMalloc(vector, COUNT * Float.BYTES));
            Samples.check(cudart.cudaMemset(vector, 0, COUNT * Float.BYTES));
        }
        CUmod_st module = new CUmod_st();
        Samples.check(cudart.cuModuleLoadData(module, new BytePointer(KERNEL)));
        Samples.check(cudart.cuModuleGetFunction(function, module, "store"));
        arguments = Samples.kernelArguments(x.address(), COUNT);
    }

    @TearDown(Level.Iteration)
    public void drain() {
        Samples.check(cudart.cudaDeviceSynchronize());
    }

    @Benchmark
    @Row("`cuLaunchKernel`, arguments reused")
    public void launchReused() {
        Samples.check(launch(arguments));
    }

    @Benchmark
    @Row(value = "`cuLaunchKernel`, three fresh arguments", goal = Goal.LEVEL_TUNED)
    public void launchFresh() {
        Samples.check((int) Samples.scoped(() -> launch(Samples.kernelArguments(x.address(), COUNT))));
    }

    @Benchmark
    @Row(value = "`cublasSaxpy_v2`, fresh alpha", goal = Goal.LEVEL_TUNED)
    public void saxpy(Blas blas) {
        try (FloatPointer alpha = new FloatPointer(1).put(2f)) {
            Samples.check(cublas.cublasSaxpy_v2(blas.handle, COUNT, alpha, x, 1, y, 1));
        }
    }

    @Benchmark
    @Row(value = "`cudaMemcpy3DAsync`, fresh descriptors", goal = Goal.LEVEL_TUNED)
    public void copy3d() {
        Samples.check((int) Samples.scoped(() -> cudart.cudaMemcpy3DAsync(describeCopy(), null)));
    }

    @Benchmark
    @Row(value = "`LZ4Manager.configure_compression`, close", goal = Goal.LEVEL_TUNED)
    public long managerMethod(Compression compression) {
        return Samples.close(compression.manager.configure_compression(1L << 20));
    }

    private cudaMemcpy3DParms describeCopy() {
        return new cudaMemcpy3DParms()
                .srcPtr(cudart.make_cudaPitchedPtr(x, 64, 64, 4))
                .dstPtr(cudart.make_cudaPitchedPtr(y, 64, 64, 4))
                .extent(cudart.make_cudaExtent(64, 4, 4))
                .kind(cudart.cudaMemcpyDeviceToDevice);
    }

    private int launch(PointerPointer<Pointer> parameters) {
        return cudart.cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, null, parameters, null);
    }
}
