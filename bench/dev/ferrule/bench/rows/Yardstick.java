package dev.ferrule.bench.rows;

import dev.ferrule.bench.Goal;
import dev.ferrule.bench.Row;
import org.bytedeco.cuda.cudart.CUoccupancyB2DSize;
import org.bytedeco.cuda.cudart.cudaExtent;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.IntPointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Three jobs that {@code jdk25/Foreign.java} also does, without JNI. */
@State(Scope.Thread)
public class Yardstick {
    private final IntPointer count = new IntPointer(1);
    private final CUoccupancyB2DSize callback = new Samples.SharedMemory();
    private final CUoccupancyB2DSize throughC = new CUoccupancyB2DSize(callback);
    private int n;

    @Benchmark
    @Row(value = "Call with one pointer", goal = Goal.NONE, reference = "Foreign.call")
    public int call() {
        return cudart.cuDeviceGetCount(count);
    }

    @Benchmark
    @Row(value = "New `cudaExtent`, three setters, a getter, close", goal = Goal.NONE, reference = "Foreign.struct")
    public long struct() {
        try (cudaExtent extent = new cudaExtent()) {
            return extent.width(++n).height(4).depth(4).width();
        }
    }

    @Benchmark
    @Row(value = "Java to C to Java", goal = Goal.NONE, reference = "Foreign.callback")
    public long callback() {
        return throughC.call(++n);
    }
}
