package dev.ferrule.bench.rows;

import dev.ferrule.bench.Goal;
import dev.ferrule.bench.Row;
import java.util.List;
import java.util.stream.Stream;
import org.bytedeco.cuda.cublas.cublasLogCallback;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Whether cost stays flat as live objects grow in number. */
public class Crowds {
    /** A million pointers, kept alive. */
    @State(Scope.Thread)
    public static class LivePointers {
        final List<IntPointer> all = Stream.generate(() -> new IntPointer(1)).limit(1_000_000).toList();

        /** Moves them to the old generation, as in a program that has run for a while. */
        @Setup
        public void settle() {
            System.gc();
        }
    }

    /** 100,000 callbacks, kept alive. Upstream gives an entry point to ten. */
    @State(Scope.Thread)
    public static class LiveCallbacks {
        final List<Samples.Logger> all = Stream.generate(Samples.Logger::new).limit(100_000).toList();
        final cublasLogCallback lastThroughC = new cublasLogCallback(all.get(all.size() - 1));
        final BytePointer message = Samples.text(32);
    }

    @Benchmark
    public long newPointer() {
        return Samples.close(new IntPointer(1));
    }

    @Benchmark
    @Row(value = "New pointer, close, among a million", goal = Goal.FLAT, reference = "Crowds.newPointer")
    public long pointerAmongMany(LivePointers live) {
        return newPointer();
    }

    @Benchmark
    @Row(value = "New callback, close, among 100,000", goal = Goal.FLAT_ALONE, reference = "Idioms.newCallback")
    public long callbackAmongMany(LiveCallbacks live) {
        return Samples.close(new Samples.Logger());
    }

    @Benchmark
    @Row(value = "Java to C to Java, among 100,000", goal = Goal.FLAT_ALONE, reference = "Idioms.logCallback")
    public void callAmongMany(LiveCallbacks live) {
        live.lastThroughC.call(live.message);
    }
}
