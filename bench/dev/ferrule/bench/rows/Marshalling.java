package dev.ferrule.bench.rows;

import dev.ferrule.bench.Row;
import java.nio.IntBuffer;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.cuda.cudart.CUoccupancyB2DSize;
import org.bytedeco.cuda.cudnn.cudnnSpatialTransformerStruct;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.global.cudnn;
import org.bytedeco.javacpp.IntPointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Arguments that must be copied, and callbacks on a thread that C started. */
@State(Scope.Thread)
public class Marshalling {
    private static final int BATCH = 2000;

    private final cudnnSpatialTransformerStruct descriptor = new cudnnSpatialTransformerStruct(Samples.address());
    private final int[] shape = {8, 3, 224, 224};
    private final byte[] name = new byte[64];
    private final IntBuffer heap = IntBuffer.allocate(4);
    private final CUmod_st module = new CUmod_st(Samples.address());
    private final CUfunc_st function = new CUfunc_st();
    private final IntPointer grid = new IntPointer(1);
    private final IntPointer block = new IntPointer(1);
    private final CUoccupancyB2DSize sharedMemory = new Samples.SharedMemory();
    private final Samples.Counter counter = new Samples.Counter();

    @Benchmark
    @Row("Four `int`s in")
    public int arrayIn() {
        return cudnn.cudnnSetSpatialTransformerNdDescriptor(descriptor, 0, 0, shape.length, shape);
    }

    @Benchmark
    @Row("64 bytes out")
    public int arrayOut() {
        return cudart.cuDeviceGetName(name, name.length, 0);
    }

    @Benchmark
    @Row("A heap buffer out")
    public int heapBuffer() {
        return cudart.cuDeviceGetCount(heap);
    }

    @Benchmark
    @Row("A `String` argument")
    public int string() {
        return cudart.cuModuleGetFunction(function, module, "scale_and_add_kernel");
    }

    @OperationsPerInvocation(BATCH)
    @Benchmark
    @Row("Callback from a native thread")
    public int nativeThread() {
        return cudart.cuOccupancyMaxPotentialBlockSize(grid, block, function, sharedMemory, 0, BATCH);
    }

    @OperationsPerInvocation(BATCH)
    @Benchmark
    @Row("Queue a stream callback, which runs on a native thread")
    public void streamCallback() {
        counter.calls = 0;
        for (int i = 0; i < BATCH; i++) {
            cudart.cuLaunchHostFunc(null, counter, grid);
        }
        cudart.cuStreamSynchronize(null);
        if (counter.calls != BATCH) {
            throw new IllegalStateException(counter.calls + " of " + BATCH + " callbacks ran");
        }
    }
}
