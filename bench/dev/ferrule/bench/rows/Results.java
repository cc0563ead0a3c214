package dev.ferrule.bench.rows;

import dev.ferrule.bench.Goal;
import dev.ferrule.bench.Row;
import org.bytedeco.cuda.cudart.__half;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.Pointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Each kind of result. */
@State(Scope.Thread)
public class Results {
    private final __half half = new __half(1f);
    private int n;

    @Benchmark
    @Row("A view of C's text")
    public Pointer view() {
        return cudart.cudaGetErrorName(++n & 3);
    }

    @Benchmark
    @Row("A constant handle")
    public Pointer constant() {
        return cudart.CU_STREAM_LEGACY();
    }

    @Benchmark
    @Row("A reference to an argument")
    public Pointer reference() {
        return cudart.increment(half);
    }

    @Benchmark
    @Row("A reference to `this`")
    public Pointer self() {
        return half.put((float) (++n & 1023));
    }

    @Benchmark
    @Row(value = "A struct by value, from C", goal = Goal.LEVEL_TUNED)
    public long struct() {
        return Samples.close(cudart.cudaCreateChannelDesc(++n & 32, 0, 0, 0, cudart.cudaChannelFormatKindFloat));
    }
}
