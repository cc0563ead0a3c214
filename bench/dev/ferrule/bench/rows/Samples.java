package dev.ferrule.bench.rows;

import java.util.function.LongSupplier;
import org.bytedeco.cuda.cublas.cublasLogCallback;
import org.bytedeco.cuda.cudart.CUhostFn;
import org.bytedeco.cuda.cudart.CUoccupancyB2DSize;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.PointerScope;

/** Objects that several tables use. */
final class Samples {
    private Samples() {}

    /** An address to hand to a stand-in, which never follows it. */
    static Pointer address() {
        return new BytePointer(64);
    }

    /** A C string of this many bytes, its terminator among them. */
    static BytePointer text(int bytes) {
        return new BytePointer("k".repeat(bytes - 1));
    }

    /** Throws unless a CUDA call succeeded. */
    static void check(int status) {
        if (status != 0) {
            throw new IllegalStateException("CUDA status " + status);
        }
    }

    /** A kernel's arguments: a device address, a factor and a count. Leaves four objects to the caller's scope. */
    static PointerPointer<Pointer> kernelArguments(long data, int count) {
        return new PointerPointer<>(
                new LongPointer(1).put(data), new FloatPointer(1).put(2f), new IntPointer(1).put(count));
    }

    /** Runs {@code work}, then frees what it allocated. */
    @SuppressWarnings("try")
    static long scoped(LongSupplier work) {
        try (PointerScope scope = new PointerScope()) {
            return work.getAsLong();
        }
    }

    /** Frees an owned result, and gives the benchmark something to return. */
    static long close(Pointer owned) {
        long address = owned.address();
        owned.close();
        return address;
    }

    /** A stream callback that counts its calls. */
    static final class Counter extends CUhostFn {
        long calls;

        @Override
        public void call(Pointer userData) {
            calls++;
        }
    }

    /** A cuBLAS logger that counts its calls. */
    static final class Logger extends cublasLogCallback {
        long calls;

        @Override
        public void call(BytePointer message) {
            calls++;
        }
    }

    /** A callback with no pointer among its arguments. */
    static final class SharedMemory extends CUoccupancyB2DSize {
        @Override
        public long call(int blockSize) {
            return 4L * blockSize;
        }
    }
}
