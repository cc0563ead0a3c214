package dev.ferrule.bench.rows;

import dev.ferrule.bench.Row;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Copies between a Java array and native memory. */
@State(Scope.Thread)
public class Bulk {
    @Param({"16", "1024", "65536", "4194304", "268435456"})
    public int size;

    private float[] array;
    private FloatPointer floats;

    @Setup
    public void allocate() {
        array = new float[size / Float.BYTES];
        floats = new FloatPointer(array);
    }

    @Benchmark
    @Row("`FloatPointer.put`")
    public Pointer put() {
        return floats.put(array);
    }

    @Benchmark
    @Row("`FloatPointer.get`")
    public Pointer get() {
        return floats.get(array);
    }
}
