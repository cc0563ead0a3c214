package dev.ferrule.safety;

import static dev.ferrule.harness.Expect.assertMentions;
import static dev.ferrule.harness.Expect.bytesAt;
import static dev.ferrule.harness.Expect.pointerAt;
import static dev.ferrule.harness.Expect.refused;
import static org.bytedeco.cuda.global.cudart.make_cudaExtent;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Driver;
import dev.ferrule.harness.OnBoth;
import dev.ferrule.harness.OnOurs;
import dev.ferrule.harness.Presets;
import dev.ferrule.harness.With;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.bytedeco.cuda.cudart.CUDA_HOST_NODE_PARAMS_v1;
import org.bytedeco.cuda.cudart.CUDA_MEMCPY2D_v2;
import org.bytedeco.cuda.cudart.cudaGraphKernelNodeUpdate;
import org.bytedeco.cuda.cudart.cudaPitchedPtr;
import org.bytedeco.cuda.nvcomp.PimplManager;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.annotation.ByPtrPtr;

/** Sizes, stored pointers and the memory limits. */
@With(cuda = With.Cuda.NONE)
class AllocationTest {
    @OnOurs
    @With(cuda = With.Cuda.WHEELS)
    void everyClassRefusesAnImpossibleCount() throws Throwable {
        for (Class<? extends Pointer> type : Presets.arrayClasses()) {
            for (long count : new long[] {-1, Long.MIN_VALUE}) {
                assertMentions(assertThrows(IllegalArgumentException.class, () -> Presets.array(type, count))
                        .getMessage(), type.getSimpleName(), String.valueOf(count));
            }
            // The second overflows to a few bytes in any class whose size is a multiple of four.
            for (long count : new long[] {1L << 50, (1L << 62) + 1, Long.MAX_VALUE}) {
                assertMentions(assertThrows(OutOfMemoryError.class, () -> Presets.array(type, count)).getMessage(),
                        type.getSimpleName(), String.valueOf(count));
            }
        }
        assertEquals(0, Pointer.totalCount());
    }

    @OnOurs
    void memoryThatWasFreedOrMovedByHandIsNotFreedAgain() {
        try (IntPointer freed = new IntPointer(4); IntPointer moved = new IntPointer(1, 2)) {
            Pointer.free(freed);
            IntPointer grown = new IntPointer(Pointer.realloc(moved, 1 << 24));
            assertEquals(2, grown.put(1 << 20, 3).get(1));
            Pointer.free(grown);
        }
        assertEquals(0, Pointer.totalCount());
    }

    @OnOurs
    void theSizesThatUpstreamForgetsAreRegistered() {
        LongPointer memory = new LongPointer(10).zero();
        cudaGraphKernelNodeUpdate updates = new cudaGraphKernelNodeUpdate(memory);
        assertEquals(40, updates.sizeof());
        updates.<cudaGraphKernelNodeUpdate>position(1).field(2);
        assertEquals(2, memory.get(6));
        assertEquals(16, new PimplManager(memory).sizeof());
    }

    @OnOurs
    @With(cuda = With.Cuda.WHEELS)
    void everyPointerToPointerMemberReadsBackUnchanged() throws Throwable {
        int checked = 0;
        for (Class<? extends Pointer> type : Presets.arrayClasses()) {
            for (Method getter : Presets.instanceNatives(type)) {
                if (getter.isAnnotationPresent(ByPtrPtr.class)) {
                    Method setter = type.getMethod(getter.getName(), getter.getReturnType());
                    Pointer two = Presets.array(type, 2).zero();
                    refused(NullPointerException.class, Presets.nameOf(getter), () -> Presets.call(getter, two));
                    for (int i = 0; i < 2; i++) {
                        setter.invoke(two.position(i), Presets.arguments(setter, pointerAt(0x1000 + i)));
                    }
                    for (int i = 0; i < 2; i++) {
                        assertEquals(0x1000 + i, ((Pointer) getter.invoke(two.position(i))).address());
                    }
                    checked++;
                }
            }
        }
        assertEquals(11, checked);
    }

    @OnOurs
    @With(options = {"-Dorg.bytedeco.javacpp.maxBytes=1m", "-Dorg.bytedeco.javacpp.maxRetries=1"})
    void passingMaxBytesThrowsUntilMemoryIsFreed() {
        CUDA_HOST_NODE_PARAMS_v1 node = new CUDA_HOST_NODE_PARAMS_v1();
        try (BytePointer rest = new BytePointer((1 << 20) - Pointer.totalBytes())) {
            assertThrows(OutOfMemoryError.class, () -> new IntPointer(1));
            assertThrows(OutOfMemoryError.class, cudaPitchedPtr::new);
            assertThrows(OutOfMemoryError.class, () -> new cudaPitchedPtr(1));
            assertThrows(OutOfMemoryError.class, () -> make_cudaExtent(1, 2, 3));
            assertThrows(OutOfMemoryError.class, () -> Driver.hostFn(() -> { }));
            assertThrows(OutOfMemoryError.class, node::fn);
            assertEquals(rest.capacity() + node.sizeof(), Pointer.totalBytes());
        }
        assertEquals(3, make_cudaExtent(1, 2, 3).depth());
    }

    @OnBoth
    @With(options = {"-Dorg.bytedeco.javacpp.maxPhysicalBytes=160m", "-Dorg.bytedeco.javacpp.maxBytes=0",
        "-Dorg.bytedeco.javacpp.maxRetries=1"})
    void smallAllocationsStopAtMaxPhysicalBytes() {
        List<Pointer> kept = new ArrayList<>();
        assertMentions(assertThrows(OutOfMemoryError.class, () -> {
            while (kept.size() < 400_000) {
                kept.add(new BytePointer(1000).zero());
            }
        }).getCause().getMessage(), "maxPhysicalBytes");
        assertTrue(Pointer.totalBytes() < Pointer.maxPhysicalBytes());
    }

    @OnBoth
    @With(options = {"-Dorg.bytedeco.javacpp.maxPhysicalBytes=160m", "-Dorg.bytedeco.javacpp.maxRetries=1"})
    void passingMaxPhysicalBytesThrowsUntilMemoryIsFreed() {
        long size = 160 << 20;
        List<Supplier<Pointer>> ways = List.of(() -> Pointer.malloc(size), () -> Pointer.calloc(size, 1),
                () -> Pointer.realloc(Pointer.malloc(1), size));
        for (Supplier<Pointer> way : ways) {
            Pointer block = way.get();
            new IntPointer(1).close();
            Pointer.memset(block, 1, size);
            assertThrows(OutOfMemoryError.class, cudaPitchedPtr::new);
            Pointer.free(block);
            assertEquals(9, new cudaPitchedPtr().pitch(9).pitch());
        }
    }

    @OnOurs
    void textWithNoNulEndsWithItsAllocation() {
        for (int size = 0; size < 2000; size += 1 + size / 10) {
            new BytePointer(size + 1).fill(1).close();
            byte[] text = new byte[size];
            Arrays.fill(text, (byte) 'a');
            assertEquals(size, BytePointer.strlen(new BytePointer(text)));
            assertEquals(0, bytesAt(new BytePointer(text).address(), size + 1)[size]);
        }
    }

    @OnOurs
    void anArrayOfStructsOrOfPointersIsZeroed() {
        for (int count : new int[] {0, 1, 2, 100, 5000}) {
            for (int round = 0; round < 600; round++) {
                try (Pointer structs = new CUDA_MEMCPY2D_v2(count); Pointer table = new PointerPointer<>(count)) {
                    for (Pointer array : List.of(structs, table)) {
                        int bytes = Math.max(1, count) * array.sizeof();
                        assertArrayEquals(new byte[bytes], bytesAt(array.address(), bytes));
                        array.fill(-1);
                    }
                }
            }
        }
    }
}
