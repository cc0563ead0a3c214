package dev.ferrule.runtime;

import static dev.ferrule.harness.Expect.assertView;
import static dev.ferrule.harness.Expect.bytesAt;
import static dev.ferrule.harness.Expect.collectUntil;
import static dev.ferrule.harness.Expect.pointerAt;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Driver;
import dev.ferrule.harness.OnBoth;
import dev.ferrule.harness.OnlyOn;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.With;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.reflect.Method;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudart.CUhostFn;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;

/** The natives of {@link Pointer} itself. */
class MemoryTest {
    /** Reaches what {@link Pointer} keeps for its subclasses. */
    private static final class Insider extends Pointer {
        static long startOf(Buffer buffer) {
            return getDirectBufferAddress(buffer);
        }

        static Pointer adopt(Pointer memory, Pointer deallocator) throws ReflectiveOperationException {
            Method init = Pointer.class.getDeclaredMethod("init", long.class, long.class, long.class, long.class);
            init.setAccessible(true);
            Pointer owner = new Pointer();
            init.invoke(owner, memory.address(), 1, memory.address(), deallocator.address());
            return owner;
        }
    }

    @OnBoth
    void theHeapFunctionsAreLibcsAndOwnNothing() {
        Pointer block = Pointer.calloc(4, 8);
        assertView(Pointer.class, block.address(), block);
        assertArrayEquals(new byte[32], bytesAt(block.address(), 32));
        new LongPointer(block).put(3, 77);
        assertSame(block, Pointer.realloc(block, 32));
        Pointer grown = Pointer.realloc(block, 1 << 24);
        assertEquals(77, new LongPointer(grown).get(3));
        long address = grown.address();
        Pointer.free(grown);
        assertEquals(address, grown.address());

        Pointer.free(null);
        Pointer.free(new Pointer());
        Pointer.free(Pointer.realloc(null, 8));
        assertNull(Pointer.malloc(-1));
        assertNull(Pointer.calloc(1L << 40, 1L << 40));
        assertEquals(0, Pointer.totalCount());
    }

    @OnBoth
    void theMemFunctionsCountPositionsInBytes() {
        IntPointer target = new IntPointer(0, 0, 0).position(1);
        BytePointer source = new BytePointer("abcdefgh").position(2);
        assertSame(target, Pointer.memcpy(target, source, 4));
        assertSame(target, Pointer.memmove(target.position(3), new Pointer(target).position(1), 4));
        assertSame(target, Pointer.memset(target.position(9), 0x100 + 'z', 3));
        assertEquals("\0cdcdef\0\0zzz", new String(bytesAt(target.address(), 12), StandardCharsets.US_ASCII));

        assertSame(source, Pointer.memchr(source, 'c', 6));
        assertView(Pointer.class, source.address() + 5, Pointer.memchr(source, 'f', 6));
        assertNull(Pointer.memchr(source, 'f', 3));
        assertEquals(0, Pointer.memcmp(source, target.position(3), 4));
        assertEquals(Project.WINDOWS ? -1 : -25, Pointer.memcmp(new BytePointer("a"), new BytePointer("z"), 1));
    }

    @OnBoth
    void putAndFillCoverPositionToLimit() {
        IntPointer target = new IntPointer(1, 2, 3, 4, 5, 6);
        target.position(1).put((Pointer) new IntPointer(7, 8, 9, 10).position(1).limit(3));
        target.position(4).limit(5).fill(0xff);
        int[] actual = new int[6];
        target.position(0).get(actual);
        assertArrayEquals(new int[] {1, 8, 9, 4, -1, 6}, actual);
    }

    @OnBoth
    @With(reports = "new Pointer(buffer) is null")
    void aDirectBufferIsSharedBothWays() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder()).position(3).limit(9);
        BytePointer bytes = new BytePointer(buffer).put((byte) 42);
        assertEquals(42, buffer.get(3));
        assertEquals(List.of(Insider.startOf(buffer), 3L, 9L, 16L),
                List.of(bytes.address(), bytes.position(), bytes.limit(), bytes.capacity()));
        assertEquals(bytes.address(), new IntPointer(buffer.clear().asIntBuffer()).address());
        assertEquals(0, Insider.startOf(ByteBuffer.allocate(4)));
        assertTrue(new Pointer(ByteBuffer.allocate(4)).isNull());
        assertEquals(3, new IntPointer(IntBuffer.wrap(new int[] {1, 2, 3}).position(2)).get());

        IntPointer ints = new IntPointer(1, 2, 3, 4).position(1).limit(3);
        ByteBuffer back = ints.asByteBuffer();
        assertEquals(List.of(4, 12, 12), List.of(back.position(), back.limit(), back.capacity()));
        assertEquals(ints.address(), Insider.startOf(back));
        back.putInt(8, 9);
        assertEquals(9, ints.get(1));
    }

    @OnBoth
    void aBufferOverMoreThanItCanCountIsCapped() {
        ByteBuffer buffer = pointerAt(1 << 20).capacity(1L << 33).position(1L << 32).asByteBuffer();
        assertEquals(Collections.nCopies(3, Integer.MAX_VALUE),
                List.of(buffer.position(), buffer.limit(), buffer.capacity()));
    }

    @OnBoth
    void theDeallocatorIsAnyCFunctionOfOnePointer() throws ReflectiveOperationException {
        BytePointer word = new BytePointer("a");
        List<Long> freed = new ArrayList<>();
        CUhostFn deallocator = new CUhostFn() {
            @Override
            public void call(Pointer owner) {
                freed.add(owner.address());
            }
        };
        Pointer owner = Insider.adopt(word, pointerAt(Driver.codeOf(deallocator)));
        owner.close();
        owner.close();
        assertEquals(List.of(word.address()), freed);
        deallocator.close();
    }

    @OnBoth
    void anAllocationComesFromTheLibcHeap() {
        IntPointer ints = new IntPointer(1, 2, 3);
        ints.deallocate(false);
        Pointer grown = Pointer.realloc(ints, 1 << 20);
        assertEquals(3, new IntPointer(grown).get(2));
        Pointer.free(grown);
    }

    @OnBoth
    void aDroppedAllocationIsFreedByTheCollector() throws InterruptedException {
        // The first large fill loads classes and starts threads.
        new BytePointer(64 << 20).fill(1).close();
        long before = Pointer.physicalBytes();
        new BytePointer(64 << 20).fill(1);
        collectUntil("the memory is given back", () -> Pointer.physicalBytes() < before + (32 << 20));
        collectUntil("nothing is counted", () -> Pointer.totalCount() == 0);
    }

    @OnBoth
    @OnlyOn.Linux
    void theProcessSizeFollowsWhatIsTouched() throws IOException {
        long before = Pointer.physicalBytes();
        try (BytePointer block = new BytePointer(64 << 20)) {
            block.fill(1);
            assertEquals(before + (64 << 20), Pointer.physicalBytes(), 8 << 20);
            assertEquals(before + (64 << 20), Pointer.physicalBytesInaccurate(Pointer.maxPhysicalBytes()), 8 << 20);
        }
        assertEquals(before, Pointer.physicalBytes(), 8 << 20);

        String total = Files.readAllLines(Path.of("/proc/meminfo")).get(0).replaceAll("\\D", "");
        assertEquals(Long.parseLong(total) * 1024, Pointer.totalPhysicalBytes());
        long available = Pointer.availablePhysicalBytes();
        assertTrue(available > 1 << 24 && available < Pointer.totalPhysicalBytes());
    }

    @OnBoth
    @OnlyOn.Linux
    void trimmingGivesBackFreedPages() throws ReflectiveOperationException {
        List<Pointer> blocks = Stream.<Pointer>generate(() -> new BytePointer(1 << 15).fill(1)).limit(1024).toList();
        for (int i = 0; i < blocks.size(); i += 2) {
            blocks.get(i).close();
        }
        long before = Pointer.physicalBytes();
        Method trim = Pointer.class.getDeclaredMethod("trimMemory");
        trim.setAccessible(true);
        assertEquals(true, trim.invoke(null));
        assertTrue(Pointer.physicalBytes() < before - (8 << 20));
        Reference.reachabilityFence(blocks);
    }

}
