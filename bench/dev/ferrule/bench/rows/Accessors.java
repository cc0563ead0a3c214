package dev.ferrule.bench.rows;

import dev.ferrule.bench.Goal;
import dev.ferrule.bench.Row;
import org.bytedeco.cuda.cudart.CUDA_HOST_NODE_PARAMS_v1;
import org.bytedeco.cuda.cudart.CUDA_KERNEL_NODE_PARAMS_v2;
import org.bytedeco.cuda.cudart.CUhostFn;
import org.bytedeco.cuda.cudart.cudaExtent;
import org.bytedeco.cuda.cudart.cudaMemcpy3DParms;
import org.bytedeco.cuda.cudart.cudaPitchedPtr;
import org.bytedeco.cuda.cudart.cudaResourceDesc;
import org.bytedeco.cuda.cudart.cudaResourceViewDesc;
import org.bytedeco.cuda.cudart.float4;
import org.bytedeco.cuda.nppc.NppiWarpAffineBatchCXR;
import org.bytedeco.cuda.nvcomp.ANSFormatSpecHeader;
import org.bytedeco.cuda.nvcomp.nvcompCRC32Spec_t;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Each kind of struct member. A row with both sets the member, then gets it. */
@State(Scope.Thread)
public class Accessors {
    private final Pointer data = Samples.address();
    private final cudaResourceViewDesc view = new cudaResourceViewDesc();
    private final cudaResourceDesc resource = new cudaResourceDesc();
    private final cudaPitchedPtr structs = new cudaPitchedPtr(8);
    private final cudaMemcpy3DParms copy = new cudaMemcpy3DParms();
    private final cudaExtent extent = new cudaExtent();
    private final float4 vector = new float4();
    private final PointerPointer<Pointer> table = new PointerPointer<>(4);
    private final CUDA_KERNEL_NODE_PARAMS_v2 kernel = new CUDA_KERNEL_NODE_PARAMS_v2().kernelParams(table);
    private final CUDA_HOST_NODE_PARAMS_v1 host = new CUDA_HOST_NODE_PARAMS_v1();
    private final CUhostFn callback = new Samples.Counter();
    private int n;

    /** Apart, so that only their rows load NPP and nvCOMP. */
    @State(Scope.Thread)
    public static class Rare {
        final NppiWarpAffineBatchCXR warp = new NppiWarpAffineBatchCXR();
        final ANSFormatSpecHeader header = new ANSFormatSpecHeader();
        final nvcompCRC32Spec_t checksum = new nvcompCRC32Spec_t();
    }

    @Setup
    public void fill() {
        host.fn(callback);
    }

    @Benchmark
    @Row("A `float`, both")
    public float floating() {
        return vector.y(++n).y();
    }

    @Benchmark
    @Row("A `bool`, both")
    public boolean bool(Rare rare) {
        return rare.checksum.ref_in((++n & 1) == 0).ref_in();
    }

    @Benchmark
    @Row("A bit-field, both")
    public byte bitField(Rare rare) {
        return rare.header.mode((byte) (++n & 1)).mode();
    }

    @Benchmark
    @Row("An array element, both")
    public int element() {
        return view.reserved(++n & 15, n).reserved(n & 15);
    }

    @Benchmark
    @Row("A 2-D array element, both")
    public double element2d(Rare rare) {
        return rare.warp.aTransformedCoeffs(++n & 1, 2, n).aTransformedCoeffs(n & 1, 2);
    }

    @Benchmark
    @Row("A whole array, get")
    public Pointer array() {
        return view.reserved();
    }

    @Benchmark
    @Row("An arm of a union, both")
    public long union() {
        return resource.res_linear_sizeInBytes(++n).res_linear_sizeInBytes();
    }

    @Benchmark
    @Row("A member of a struct in an array, both")
    public long positioned() {
        return structs.position(++n & 7).pitch(n).pitch();
    }

    @Benchmark
    @Row("A nested struct, set")
    public Pointer nested() {
        return copy.extent(extent);
    }

    @Benchmark
    @Row("A pointer, both")
    public Pointer pointer() {
        return resource.res_linear_devPtr(data).res_linear_devPtr();
    }

    @Benchmark
    @Row("An entry of a `void **`, both")
    public Pointer tableEntry() {
        return kernel.kernelParams(++n & 3, data).kernelParams(n & 3);
    }

    @Benchmark
    @Row("A function pointer, set")
    public Pointer setCallback() {
        return host.fn(callback);
    }

    @Benchmark
    @Row(value = "A function pointer, get and close", goal = Goal.LEVEL_TUNED)
    public long getCallback() {
        return Samples.close(host.fn());
    }
}
