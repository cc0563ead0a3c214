package dev.ferrule.bench.rows;

import dev.ferrule.bench.Goal;
import dev.ferrule.bench.Row;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import org.bytedeco.cuda.cudart.CUtensorMap;
import org.bytedeco.cuda.cudart.cudaDeviceProp;
import org.bytedeco.cuda.cudart.cudaPitchedPtr;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** JavaCPP's own pointers, and each kind of allocation. */
@State(Scope.Thread)
public class Pointers {
    private static final int DROPPED = 20_000;

    private final BytePointer bytes = new BytePointer(64);
    private final DoublePointer doubles = new DoublePointer(8);
    private final SizeTPointer sizes = new SizeTPointer(8);
    private final PointerPointer<BytePointer> table = new PointerPointer<>(8);
    private final ByteBuffer direct = ByteBuffer.allocateDirect(64);
    private int n;

    @Benchmark
    @Row("`DoublePointer`, put and get")
    public double doubles() {
        return doubles.put(++n & 7, n).get(n & 7);
    }

    @Benchmark
    @Row("`SizeTPointer`, put and get")
    public long sizes() {
        return sizes.put(++n & 7, n).get(n & 7);
    }

    @Benchmark
    @Row("`BytePointer.putInt` and `getInt`, unaligned")
    public int unaligned() {
        return bytes.putInt(++n & 31, n).getInt(n & 31);
    }

    @Benchmark
    @Row("`PointerPointer`, put and get")
    public Pointer table() {
        return table.put(++n & 7, bytes).get(BytePointer.class, n & 7);
    }

    @Benchmark
    @Row("`asByteBuffer`")
    public ByteBuffer toBuffer() {
        return bytes.asByteBuffer();
    }

    @Benchmark
    @Row("A pointer to a direct buffer")
    public Pointer fromBuffer() {
        return new BytePointer(direct);
    }

    @Benchmark
    @Row("`Pointer.malloc` and `free`")
    public void malloc() {
        Pointer.free(Pointer.malloc(64));
    }

    @Benchmark
    @Row("`Pointer.physicalBytes`")
    public long physicalBytes() {
        return Pointer.physicalBytes();
    }

    @Benchmark
    @Row(value = "New `cudaDeviceProp`, of 1 KiB, close", goal = Goal.LEVEL_TUNED)
    public long newLargeStruct() {
        return Samples.close(new cudaDeviceProp());
    }

    @Benchmark
    @Row(value = "New `CUtensorMap`, aligned to 128, close", goal = Goal.LEVEL_TUNED)
    public long newAlignedStruct() {
        return Samples.close(new CUtensorMap());
    }

    @Benchmark
    @Row(value = "New array of 1,000 `cudaPitchedPtr`, close", goal = Goal.LEVEL_TUNED)
    public long newStructArray() {
        return Samples.close(new cudaPitchedPtr(1000));
    }

    @Benchmark
    @Row(value = "New `BytePointer` of 16 MiB, close", goal = Goal.LEVEL_TUNED)
    public long newLargeArray() {
        return Samples.close(new BytePointer(16 << 20));
    }

    /** The median of short iterations leaves out most pauses to collect, so this row pays for one each time. */
    @OperationsPerInvocation(DROPPED)
    @Benchmark
    @Row(value = "New `IntPointer(1)`, never closed, with its collection", goal = Goal.LEVEL_TUNED)
    public void collected() {
        long before = Pointer.totalCount();
        for (int i = 0; i < DROPPED; i++) {
            new IntPointer(1).put(i);
        }
        System.gc();
        while (Pointer.totalCount() > before + DROPPED / 100) {
            LockSupport.parkNanos(100_000);
        }
    }
}
