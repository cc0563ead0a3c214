package dev.ferrule.bench.rows;

import dev.ferrule.bench.Row;
import org.bytedeco.cuda.cudart.cudaPitchedPtr;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The natives that have almost nothing to do. */
@State(Scope.Thread)
public class Floor {
    private static final String EMPTY = "Floor.emptyCall";

    private final cudaPitchedPtr struct = new cudaPitchedPtr();
    private final IntPointer ints = new IntPointer(16).zero();
    private final float[] array = new float[1 << 18];
    private final FloatPointer floats = new FloatPointer(array.length);
    private int n;

    static {
        System.loadLibrary("empty");
    }

    private native void empty();

    @Benchmark
    public void emptyCall() {
        empty();
    }

    @Benchmark
    @Row(value = "Get a member", reference = EMPTY)
    public long getMember() {
        return struct.pitch();
    }

    @Benchmark
    @Row(value = "Set a member", reference = EMPTY)
    public Pointer setMember() {
        return struct.pitch(++n);
    }

    @Benchmark
    @Row("`IntPointer.get`")
    public int typedGet() {
        return ints.get(++n & 15);
    }

    @Benchmark
    @Row("`IntPointer.put`")
    public Pointer typedPut() {
        return ints.put(++n & 15, n);
    }

    @Benchmark
    @Row("Call with one pointer")
    public int plainCall() {
        return cudart.cuDeviceGetCount(ints);
    }

    @Benchmark
    @Row("1 MiB from an array into a `FloatPointer` and back")
    public Pointer bulkCopy() {
        return floats.put(array).get(array);
    }
}
