package dev.ferrule.bench.rows;

import dev.ferrule.bench.Row;
import java.nio.ByteBuffer;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.cuda.cudnn.cudnnSpatialTransformerStruct;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.global.cudnn;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Copied arguments, past the size at which the call itself matters. */
@State(Scope.Thread)
public class Large {
    @Param({"4096", "262144", "16777216"})
    public int size;

    private final cudnnSpatialTransformerStruct descriptor = new cudnnSpatialTransformerStruct(Samples.address());
    private final CUmod_st module = new CUmod_st(Samples.address());
    private final CUfunc_st function = new CUfunc_st();
    private int[] ints;
    private byte[] bytes;
    private ByteBuffer heap;
    private String source;

    @Setup
    public void allocate() {
        ints = new int[size / Integer.BYTES];
        bytes = new byte[size];
        heap = ByteBuffer.wrap(bytes);
        source = "k".repeat(size);
    }

    @Benchmark
    @Row("An array in")
    public int arrayIn() {
        return cudnn.cudnnSetSpatialTransformerNdDescriptor(descriptor, 0, 0, ints.length, ints);
    }

    @Benchmark
    @Row("An array out")
    public int arrayOut() {
        return cudart.cuDeviceGetName(bytes, size, 0);
    }

    @Benchmark
    @Row("A heap buffer out")
    public int heapBuffer() {
        return cudart.cuDeviceGetName(heap, size, 0);
    }

    @Benchmark
    @Row("A `String`")
    public int string() {
        return cudart.cuModuleGetFunction(function, module, source);
    }
}
