package dev.ferrule.bench.rows;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** {@code Yardstick}'s rows on the JDK's foreign-function API. The forks' own JDK compiles this file. */
@State(Scope.Thread)
public class Foreign {
    private static final Linker LINKER = Linker.nativeLinker();
    private static final MethodHandle DEVICE_GET_COUNT = LINKER.downcallHandle(
            SymbolLookup.libraryLookup("libcuda.so.1", Arena.global()).findOrThrow("cuDeviceGetCount"),
            FunctionDescriptor.of(JAVA_INT, ADDRESS));
    private static final MethodHandle THROUGH_C = throughC();

    private final MemorySegment count = Arena.global().allocate(JAVA_INT);
    private int n;

    @Benchmark
    public int call() throws Throwable {
        return (int) DEVICE_GET_COUNT.invokeExact(count);
    }

    @Benchmark
    public long struct() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment extent = arena.allocate(JAVA_LONG, 3);
            extent.setAtIndex(JAVA_LONG, 0, ++n);
            extent.setAtIndex(JAVA_LONG, 1, 4);
            extent.setAtIndex(JAVA_LONG, 2, 4);
            return extent.getAtIndex(JAVA_LONG, 0);
        }
    }

    @Benchmark
    public long callback() throws Throwable {
        return (long) THROUGH_C.invokeExact(++n);
    }

    private static long sharedMemory(int blockSize) {
        return 4L * blockSize;
    }

    private static MethodHandle throughC() {
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_LONG, JAVA_INT);
        try {
            MethodHandle target = MethodHandles.lookup().findStatic(Foreign.class, "sharedMemory", type.toMethodType());
            return LINKER.downcallHandle(LINKER.upcallStub(target, type, Arena.global()), type);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
