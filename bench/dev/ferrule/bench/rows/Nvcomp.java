package dev.ferrule.bench.rows;

import dev.ferrule.bench.Goal;
import dev.ferrule.bench.Row;
import org.bytedeco.cuda.global.nvcomp;
import org.bytedeco.cuda.nvcomp.CompressionConfig;
import org.bytedeco.cuda.nvcomp.NVCompException;
import org.bytedeco.cuda.nvcomp.nvcompBatchedLZ4CompressOpts_t;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** nvCOMP, whose natives catch C++ exceptions. Its managers need a GPU: see {@link Gpu}. */
@State(Scope.Thread)
public class Nvcomp {
    private final nvcompBatchedLZ4CompressOpts_t options = new nvcompBatchedLZ4CompressOpts_t();
    private final SizeTPointer bound = new SizeTPointer(1);
    private final CompressionConfig config = new CompressionConfig(4096L);
    private int n;

    @Benchmark
    @Row("A size query, with options by value")
    public int sizeQuery() {
        return nvcomp.nvcompBatchedLZ4CompressGetMaxOutputChunkSize(++n & 0xffff, options, bound);
    }

    @Benchmark
    @Row("`CompressionConfig.get_status`")
    public Pointer configMethod() {
        return config.get_status();
    }

    @Benchmark
    @Row(value = "New `CompressionConfig`, close", goal = Goal.LEVEL_TUNED)
    public long newConfig() {
        return Samples.close(new CompressionConfig(4096L));
    }

    @Benchmark
    @Row(value = "New `NVCompException` from a `String`, close", goal = Goal.LEVEL_TUNED)
    public long stdString() {
        return Samples.close(new NVCompException(nvcomp.nvcompErrorInvalidValue, "the chunk is too large"));
    }

    /** Upstream returns a view of read-only memory, and Ferrule a copy that may be changed. */
    @Benchmark
    @Row("The default options, close")
    public long defaults() {
        return Samples.close(nvcomp.nvcompBatchedLZ4CompressDefaultOpts());
    }
}
