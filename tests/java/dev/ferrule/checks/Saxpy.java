package dev.ferrule.checks;

import static dev.ferrule.examples.Scope.check;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.StandIn;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUgraph_st;
import org.bytedeco.cuda.cudart.CUkern_st;
import org.bytedeco.cuda.cudart.CUlib_st;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.cudart.cudaArray;
import org.bytedeco.cuda.cudart.cudaChannelFormatDesc;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** A SAXPY that is ready to launch, on a GPU or on {@code tests/native/guarded_driver.c}. */
public final class Saxpy implements AutoCloseable {
    static final int N = 1000;
    static final long BYTES = N * Float.BYTES;
    private static final String PTX = """
            .version 7.0
            .target sm_75
            .address_size 64
            .visible .entry nothing() { ret; }
            .visible .entry saxpy(.param .u32 n, .param .f32 a, .param .u64 x, .param .u64 y) {
                .reg .pred %past; .reg .u32 %i, %n; .reg .f32 %a, %u, %v; .reg .u64 %x, %y;
                mov.u32 %i, %tid.x;
                ld.param.u32 %n, [n];
                setp.ge.u32 %past, %i, %n;
                @%past ret;
                ld.param.f32 %a, [a];
                ld.param.u64 %x, [x];
                ld.param.u64 %y, [y];
                mad.wide.u32 %x, %i, 4, %x;
                mad.wide.u32 %y, %i, 4, %y;
                ld.f32 %u, [%x];
                ld.f32 %v, [%y];
                fma.rn.f32 %v, %a, %u, %v;
                st.f32 [%y], %v;
                ret;
            }
            """;

    final IntPointer n = new IntPointer(1).put(N);
    final FloatPointer a = new FloatPointer(1).put(2);
    /** Device memory: ones, and tens. */
    final FloatPointer x = new FloatPointer();
    final FloatPointer y = new FloatPointer();
    final CUstream_st stream = new CUstream_st();
    final CUgraph_st graph = new CUgraph_st();

    private final Deque<IntSupplier> cleanups = new ArrayDeque<>();

    public Saxpy() {
        check(cudart.cudaSetDevice(0));
        fill(x, 1);
        fill(y, 10);
        check(cudart.cudaStreamCreate(stream));
        defer(() -> cudart.cudaStreamDestroy(stream));
        check(cudart.cudaGraphCreate(graph, 0));
        defer(() -> cudart.cudaGraphDestroy(graph));
    }

    /** A JVM of ours that has the stand-in, compiled with these flags. */
    static Jvm jvm(String... flags) {
        return withStandIn(Jvm.ferrule(), flags);
    }

    static Jvm withStandIn(Jvm jvm, String... flags) {
        // One library serves both APIs, so that they share their memory.
        String driver = StandIn.soname("cuda");
        String runtime = StandIn.soname("cudart");
        if (Project.WINDOWS) {
            return jvm.libraries(StandIn.linksTo("guarded_driver.c", List.of(driver, runtime), flags), Project.WHEELS);
        }
        // Upstream wants the runtime's symbols under its soname, and takes the driver's from any library.
        return jvm.libraries(StandIn.empty(driver), StandIn.compile("guarded_driver.c", runtime, flags),
                Project.WHEELS);
    }

    /** Runs each of {@code cases} on a SAXPY of its own, and reports all that fail. */
    static void each(Stream<ThrowingConsumer<Saxpy>> cases) {
        assertAll(cases.map(one -> () -> {
            try (Saxpy saxpy = new Saxpy()) {
                one.accept(saxpy);
            }
        }));
    }

    /** A pointer to the address of device memory, as a kernel's table needs it. */
    static LongPointer holder(Pointer device) {
        return new LongPointer(1).put(device.address());
    }

    static PointerPointer<Pointer> table(Pointer... entries) {
        return new PointerPointer<>(entries);
    }

    /** The right arguments. */
    PointerPointer<Pointer> arguments() {
        return table(n, a, holder(x), holder(y));
    }

    void defer(IntSupplier cleanup) {
        cleanups.push(cleanup);
    }

    CUfunc_st function() {
        return function("saxpy");
    }

    CUfunc_st function(String name) {
        CUmod_st module = new CUmod_st();
        check(cudart.cuModuleLoadData(module, new BytePointer(PTX)));
        defer(() -> cudart.cuModuleUnload(module));
        CUfunc_st function = new CUfunc_st();
        check(cudart.cuModuleGetFunction(function, module, name));
        return function;
    }

    CUkern_st kernel() {
        CUlib_st library = new CUlib_st();
        check(cudart.cuLibraryLoadData(library, new BytePointer(PTX), (IntPointer) null, (Pointer) null, 0, null,
                null, 0));
        defer(() -> cudart.cuLibraryUnload(library));
        CUkern_st kernel = new CUkern_st();
        check(cudart.cuLibraryGetKernel(kernel, library, "saxpy"));
        return kernel;
    }

    /** A CUDA array of floats. */
    cudaArray array(int width, int height, int depth) {
        cudaArray array = new cudaArray();
        cudaChannelFormatDesc floats = new cudaChannelFormatDesc().x(32).f(cudart.cudaChannelFormatKindFloat);
        check(cudart.cudaMalloc3DArray(array, floats, cudart.make_cudaExtent(width, height, depth), 0));
        defer(() -> cudart.cudaFreeArray(array));
        return array;
    }

    static int launch(CUfunc_st function, PointerPointer<?> table, PointerPointer<?> extra) {
        return cudart.cuLaunchKernel(function, 1, 1, 1, N, 1, 1, 0, null, table, extra);
    }

    /** Launches twice, so on both paths, and checks the result. */
    void assertRuns(IntSupplier launch) {
        check(launch.getAsInt());
        check(launch.getAsInt());
        FloatPointer result = new FloatPointer(N);
        check(cudart.cudaMemcpy(result, y, BYTES, cudart.cudaMemcpyDeviceToHost));
        assertEquals(List.of(14f, 14f), List.of(result.get(0), result.get(N - 1)));
    }

    @Override
    public void close() {
        check(cudart.cudaDeviceSynchronize());
        cleanups.forEach(cleanup -> check(cleanup.getAsInt()));
    }

    private void fill(FloatPointer device, float value) {
        float[] values = new float[N];
        Arrays.fill(values, value);
        check(cudart.cudaMalloc(device, BYTES));
        defer(() -> cudart.cudaFree(device));
        check(cudart.cudaMemcpy(device, new FloatPointer(values), BYTES, cudart.cudaMemcpyHostToDevice));
    }
}
