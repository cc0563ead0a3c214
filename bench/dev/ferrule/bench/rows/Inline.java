package dev.ferrule.bench.rows;

import dev.ferrule.bench.Goal;
import dev.ferrule.bench.Row;
import org.bytedeco.cuda.cudart.__half;
import org.bytedeco.cuda.cudart.__half2;
import org.bytedeco.cuda.cudart.__nv_bfloat16;
import org.bytedeco.cuda.cudart.float2;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.chrono.Nanoseconds;
import org.bytedeco.javacpp.chrono.SteadyClock;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Natives with no NVIDIA library behind them. */
@State(Scope.Thread)
public class Inline {
    private final __half a = new __half(1.5f);
    private final __half b = new __half(0.3f);
    private final __half2 pair = cudart.__floats2half2_rn(1.5f, 0.3f);
    private final __nv_bfloat16 brain = new __nv_bfloat16(0.3f);
    private final float2 complex = cudart.make_cuFloatComplex(1.5f, 0.3f);
    private final Nanoseconds total = new Nanoseconds();
    private final Nanoseconds step = new Nanoseconds(3);
    private int n;

    @Benchmark
    @Row("`__half2float`")
    public float halfToFloat() {
        return cudart.__half2float(b);
    }

    @Benchmark
    @Row("`__hlt`")
    public boolean halfCompare() {
        return cudart.__hlt(a, b);
    }

    @Benchmark
    @Row("`Nanoseconds.addPut` and `count`")
    public long duration() {
        return total.addPut(step).count();
    }

    @Benchmark
    @Row(value = "`__float2half_rd`, close", goal = Goal.LEVEL_TUNED)
    public long floatToHalf() {
        return Samples.close(cudart.__float2half_rd(0.3f * (++n & 1023)));
    }

    @Benchmark
    @Row(value = "`__hadd`, close", goal = Goal.LEVEL_TUNED)
    public long halfAdd() {
        return Samples.close(cudart.__hadd(a, b));
    }

    @Benchmark
    @Row(value = "`__hadd2`, close", goal = Goal.LEVEL_TUNED)
    public long pairAdd() {
        return Samples.close(cudart.__hadd2(pair, pair));
    }

    @Benchmark
    @Row(value = "`__hmul` of bfloat16, close", goal = Goal.LEVEL_TUNED)
    public long bfloatMultiply() {
        return Samples.close(cudart.__hmul(brain, brain));
    }

    @Benchmark
    @Row(value = "`cuCmulf`, close", goal = Goal.LEVEL_TUNED)
    public long complexMultiply() {
        return Samples.close(cudart.cuCmulf(complex, complex));
    }

    @Benchmark
    @Row(value = "`SteadyClock.now`, close", goal = Goal.LEVEL_TUNED)
    public long clock() {
        return Samples.close(SteadyClock.now());
    }
}
