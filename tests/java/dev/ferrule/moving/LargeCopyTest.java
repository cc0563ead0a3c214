package dev.ferrule.moving;

import static dev.ferrule.harness.Expect.bytesAt;
import static dev.ferrule.moving.Samples.MIB;
import static dev.ferrule.moving.Samples.bits;
import static org.bytedeco.cuda.global.cudart.cuDeviceGetName;
import static org.bytedeco.cuda.global.cudart.cuMemcpyDtoH;
import static org.bytedeco.cuda.global.cudart.cuOccupancyMaxPotentialBlockSize;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrule.harness.Driver;
import dev.ferrule.harness.Fork;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnBoth;
import dev.ferrule.harness.OnOurs;
import dev.ferrule.harness.OnlyOn;
import dev.ferrule.harness.Threads;
import dev.ferrule.harness.With;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.CharPointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.ShortPointer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Large copies give the same bytes as small ones, and their speed costs nothing elsewhere. */
@With(options = {"-Xms400m", "-Xmx400m", "-XX:+AlwaysPreTouch", "-Dorg.bytedeco.javacpp.maxBytes=4g"})
@Tag("ci")
class LargeCopyTest {
    private static final int LARGE = 64 * MIB;
    /** What the JVM's own size may change by during a test. */
    private static final int NOISE = 16 * MIB;

    private static void assertGrown(long expected, long before) {
        assertEquals(expected, Pointer.physicalBytes() - before, NOISE);
    }

    private static long threadsNamed(String prefix) throws IOException {
        try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
            return tasks.filter(task -> nameOf(task).startsWith(prefix)).count();
        }
    }

    private static String nameOf(Path task) {
        try {
            return Files.readString(task.resolve("comm"));
        } catch (IOException ended) {
            return "";
        }
    }

    /** Has Ferrule copy the array to a temporary, and back. */
    private static void passToC(byte[] array) {
        assertEquals(0, cuDeviceGetName(array, 1, 0));
    }

    @OnBoth
    void everyTypeIsPutAndGotExactly() throws ReflectiveOperationException {
        List<Class<? extends Pointer>> pointers = List.of(BooleanPointer.class, BytePointer.class, CharPointer.class,
                ShortPointer.class, IntPointer.class, LongPointer.class, FloatPointer.class, DoublePointer.class);
        for (int size : new int[] {2 * MIB + 40, 33 * MIB + 8}) {
            byte[] bytes = bits(size, size);
            for (Class<?> element : Samples.TYPES) {
                Class<? extends Pointer> type = pointers.get(Samples.TYPES.indexOf(element));
                Object sent = Samples.as(element, bytes);
                int count = Array.getLength(sent);
                Object expected = Array.newInstance(element, count);
                Object received = Array.newInstance(element, count);
                System.arraycopy(sent, 1, expected, 2, count - 3);
                try (Pointer pointer = type.getConstructor(sent.getClass()).newInstance(sent)) {
                    assertArrayEquals(bytes, bytesAt(pointer.address(), size));
                    type.getMethod("get", sent.getClass(), int.class, int.class)
                            .invoke(pointer.position(1), received, 2, count - 3);
                }
                assertTrue(Objects.deepEquals(expected, received), size + " bytes of " + element);
            }
        }
    }

    @OnBoth
    void threadsCopyFillAndMoveAtOnce() throws Exception {
        int size = 17 * MIB + 3;
        Threads.together(4, () -> {
            byte[] bytes = bits(size, Thread.currentThread().hashCode());
            try (BytePointer from = new BytePointer(bytes); BytePointer to = new BytePointer(size)) {
                Pointer.memcpy(to, from, size);
                Pointer.memmove(to.getPointer(5), to, 9 * MIB);
                Pointer.memset(to.getPointer(10 * MIB + 1), 7, 3 * MIB);
                System.arraycopy(bytes, 0, bytes, 5, 9 * MIB);
                Arrays.fill(bytes, 10 * MIB + 1, 13 * MIB + 1, (byte) 7);
                assertArrayEquals(bytes, bytesAt(to.address(), size));
            }
        });
    }

    @OnOurs
    void aLargeArgumentComesBackWithOnlyWhatCWrote() {
        for (int seed = 0; seed < 2; seed++) {
            byte[] array = bits(LARGE + 5, seed);
            byte[] expected = array.clone();
            expected[0] = 'S';
            passToC(array);
            assertArrayEquals(expected, array);
            expected[9] = 'S';
            assertEquals(0, cuDeviceGetName(ByteBuffer.wrap(array).position(9).slice(), 1, 0));
            assertArrayEquals(expected, array);
        }
    }

    @OnBoth
    void aLargeArgumentOfWiderElementsIsCopiedExactly() {
        int[] array = (int[]) Samples.as(int.class, bits(LARGE / 2 + 4, 1));
        int[] expected = array.clone();
        assertEquals(0, cuOccupancyMaxPotentialBlockSize(array, new int[1], null, Driver.sizeFn(size -> 1L), 0, 96));
        expected[0] = 3;
        assertArrayEquals(expected, array);
    }

    @Test
    @OnlyOn.Linux
    void aBlockThatIsTouchedSparselyStaysSparseAndZero() throws IOException {
        Path hugePages = Path.of("/sys/kernel/mm/transparent_hugepage/enabled");
        assumeTrue(Files.notExists(hugePages) || !Files.readString(hugePages).contains("[always]"),
                "this system gives every block huge pages");
        Fork.withStandIn(Jvm.ferrule()).property("org.bytedeco.javacpp.maxBytes", "4g").run(() -> {
            int size = 512 * MIB;
            new BytePointer(size).fill(1).close();
            long before = Pointer.physicalBytes();
            BytePointer block = new BytePointer(size);
            Pointer.memset(block.getPointer(LARGE), 0, LARGE);
            for (long at = 0; at < size; at += MIB) {
                assertEquals(0, block.put(at + 1, (byte) 1).get(at));
            }
            assertGrown(LARGE, before);
        });
    }

    @Test
    @OnlyOn.Linux
    void aCopyFromTheDeviceFaultsInItsRangeAndNoMore() {
        int[] kernel = Stream.of(System.getProperty("os.version").split("\\D")).limit(2)
                .mapToInt(Integer::parseInt).toArray();
        assumeTrue(Arrays.compare(kernel, new int[] {5, 14}) >= 0, "needs Linux 5.14");
        Samples.withDeviceMemory().run(() -> {
            BytePointer block = new BytePointer(3 * LARGE).put(LARGE / 2, (byte) 7);
            assertEquals(0, cuMemcpyDtoH(block, 0, 1));
            long before = Pointer.physicalBytes();
            assertEquals(0, cuMemcpyDtoH(block, 0, LARGE));
            assertGrown(LARGE, before);
            assertEquals(7, block.get(LARGE / 2));
        });
    }

    @OnOurs
    @OnlyOn.Linux
    void aTemporaryIsReusedAndThenFreedWhenIdle() throws Exception {
        byte[] array = new byte[LARGE];
        passToC(new byte[1]);
        long before = Pointer.physicalBytes();
        for (int round = 0; round < 3; round++) {
            passToC(array);
            assertGrown(LARGE, before);
        }
        for (int attempt = 0; threadsNamed("ferrule-sweep") > 0; attempt++) {
            assertTrue(attempt < 300, "the sweeper ends");
            Thread.sleep(100);
        }
        assertGrown(0, before);
    }

    @OnOurs
    void trimMemoryFreesATemporary() throws ReflectiveOperationException {
        Method trim = Pointer.class.getDeclaredMethod("trimMemory");
        trim.setAccessible(true);
        passToC(new byte[1]);
        long before = Pointer.physicalBytes();
        passToC(new byte[LARGE]);
        assertEquals(true, trim.invoke(null));
        assertGrown(0, before);
    }

    @OnOurs
    void aTemporaryIsFreedBeforeItCanTripTheLimit() {
        passToC(new byte[1]);
        long before = Pointer.physicalBytes();
        passToC(new byte[LARGE]);
        assertTrue(Pointer.physicalBytesInaccurate(before + LARGE / 2) < before + LARGE / 2);
    }

    @Test
    @OnlyOn.Linux
    void helpersStartOnlyForALargeCopyAndWithinTheirLimits() {
        int processors = Runtime.getRuntime().availableProcessors();
        assertEquals(Math.min(processors, 8) - 1, helpersIn(Jvm.ferrule()));
        assertEquals(Math.min(processors, 2) - 1, helpersIn(Jvm.ferrule().env("FERRULE_THREADS", "2")));
        assertEquals(processors - 1, helpersIn(Jvm.ferrule().property("ferrule.threads", "1000")));
        assertEquals(0, helpersIn(Jvm.ferrule().property("ferrule.threads", "1")));
        assertEquals(0, helpersIn(Jvm.ferrule().property("ferrule.threads", "0")));
    }

    @Test
    @OnlyOn.Linux
    void noHelperStartsOnOneProcessor() throws IOException {
        String first = Files.readString(Path.of("/proc/self/status"))
                .replaceAll("(?s).*Cpus_allowed_list:\\s*(\\d+).*", "$1");
        assertEquals(0, helpersIn(Jvm.ferrule().prefix("taskset", "-c", first)));
    }

    /** The JVM must also end, and must not know the helpers once they are idle. */
    private static int helpersIn(Jvm jvm) {
        return Integer.parseInt(Fork.withStandIn(jvm).run(() -> {
            new BytePointer(new byte[2 * MIB - 1]).zero();
            int known = Thread.getAllStackTraces().size();
            Thread.sleep(200);
            assertEquals(0, threadsNamed("ferrule-"));
            new BytePointer(new byte[LARGE]).zero();
            passToC(new byte[LARGE]);
            // A thread names itself, once it runs.
            Thread.sleep(500);
            assertEquals(known, Thread.getAllStackTraces().size());
            System.out.print(threadsNamed("ferrule-copy"));
        }).out().strip());
    }

    @Test
    void theJvmCanPauseInTheMiddleOfAGet() {
        Jvm.ferrule().unchecked().property("ferrule.cuda", "optional").property("ferrule.threads", "1").run(() -> {
            byte[] array = new byte[4 * LARGE];
            List<BytePointer> sources = List.of(new BytePointer(array), new BytePointer(array).fill(1));
            AtomicBoolean isSeen = new AtomicBoolean();
            Thread copier = new Thread(() -> {
                for (int round = 0; round < 200 && !isSeen.get(); round++) {
                    sources.get(round % 2).get(array);
                }
            });
            copier.start();
            while (copier.isAlive() && !isSeen.get()) {
                byte early = array[LARGE];
                boolean wasMidway = early != array[3 * LARGE];
                Thread.getAllStackTraces();
                isSeen.set(wasMidway && array[LARGE] == early && array[3 * LARGE] != early);
            }
            assertTrue(isSeen.get());
        });
    }
}
