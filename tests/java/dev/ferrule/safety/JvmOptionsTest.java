package dev.ferrule.safety;

import static org.bytedeco.cuda.global.cudart.cuCtxGetStreamPriorityRange;
import static org.bytedeco.cuda.global.cudart.cuLaunchHostFunc;
import static org.bytedeco.cuda.global.cudart.cuStreamSynchronize;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrule.harness.Driver;
import dev.ferrule.harness.Fork;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnBoth;
import dev.ferrule.harness.OnOurs;
import dev.ferrule.harness.OnlyOn;
import dev.ferrule.harness.Threads;
import dev.ferrule.harness.With;
import java.io.IOException;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A program does the same whatever the JVM's options. */
@Tag("ci")
class JvmOptionsTest {
    private static volatile Object garbage;

    @OnBoth
    @With(options = "-XX:-StackTraceInThrowable")
    void withoutStackTracesTheCallerGetsACallbacksException() {
        assertThrows(ArithmeticException.class, () -> Driver.askThrice(Driver.sizeFn(block -> 1L / (block - 64))));
    }

    @OnOurs
    @With(options = "-XX:-StackTraceInThrowable")
    void withoutStackTracesADriverThreadStillReportsOne() {
        List<Throwable> handled = new ArrayList<>();
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> handled.add(thrown));
        CUstream_st stream = Driver.stream();
        assertEquals(0, cuLaunchHostFunc(stream, Driver.hostFn(() -> Integer.parseInt("x")), null));
        assertEquals(0, cuStreamSynchronize(stream));
        Thread.setDefaultUncaughtExceptionHandler(null);
        assertEquals(1, handled.size());
    }

    @OnOurs
    @With(options = "-XX:-StackTraceInThrowable")
    void withoutStackTracesARefusalLeavesPositions() {
        IntPointer small = new IntPointer(2).position(1).limit(3);
        IntPointer large = new IntPointer(8).position(4);
        assertThrows(IndexOutOfBoundsException.class, small::zero);
        assertThrows(IndexOutOfBoundsException.class, () -> small.put((Pointer) large));
        assertThrows(IndexOutOfBoundsException.class, () -> Pointer.memset(large, 0, 29));
        assertEquals(List.of(1L, 4L), List.of(small.position(), large.position()));
    }

    /** Before JDK 22, a critical section makes G1 skip collections until allocations fail. */
    @Test
    void largeArrayArgumentsDoNotHoldUpTheCollector() {
        Fork.withStandIn(Jvm.ferrule()).unchecked().option("-XX:-UseSerialGC", "-XX:+UseG1GC", "-Xmx128m").run(() -> {
            CountDownLatch allocating = new CountDownLatch(4);
            List<Runnable> tasks = new ArrayList<>(Collections.nCopies(4, () -> {
                int[] large = new int[1 << 19];
                while (allocating.getCount() > 0) {
                    assertEquals(0, cuCtxGetStreamPriorityRange(large, new int[1]));
                }
            }));
            tasks.addAll(Collections.nCopies(4, () -> {
                try {
                    for (int i = 0; i < 1000; i++) {
                        garbage = new byte[2 << 20];
                    }
                } finally {
                    allocating.countDown();
                }
            }));
            Threads.together(tasks);
        });
    }

    @OnOurs
    @With(options = {"-Xms96m", "-Xmx96m"})
    @OnlyOn.Linux
    void oneLargeArrayAsTwoOutputsTakesNoMoreMemoryThanItsTwoCopies() throws IOException {
        int[] both = new int[12 << 20];
        assertEquals(0, cuCtxGetStreamPriorityRange(new int[1], new int[1]));
        long before = kibibytes("VmRSS");
        assertEquals(0, cuCtxGetStreamPriorityRange(IntBuffer.wrap(both), IntBuffer.wrap(both, both.length - 1, 1)));
        assertEquals(List.of(9, 1), List.of(both[0], both[both.length - 1]));
        assertEquals(2, Math.round((kibibytes("VmHWM") - before) / (48 * 1024.0)));
    }

    private static long kibibytes(String key) throws IOException {
        String status = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(status.replaceAll("(?s).*" + key + ":\\s*(\\d+).*", "$1"));
    }
}
