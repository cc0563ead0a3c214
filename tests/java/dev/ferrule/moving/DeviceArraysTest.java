package dev.ferrule.moving;

import static dev.ferrule.DeviceArrays.download;
import static dev.ferrule.DeviceArrays.upload;
import static dev.ferrule.harness.Expect.bytesAt;
import static dev.ferrule.harness.Expect.pointerAt;
import static dev.ferrule.harness.Expect.refused;
import static dev.ferrule.moving.Samples.MIB;
import static dev.ferrule.moving.Samples.bits;
import static dev.ferrule.moving.Samples.withDeviceMemory;
import static org.bytedeco.cuda.global.cudart.cuCtxDestroy;
import static org.bytedeco.cuda.global.cudart.cuCtxGetCurrent;
import static org.bytedeco.cuda.global.cudart.cuCtxSetCurrent;
import static org.bytedeco.cuda.global.cudart.cuCtxSetLimit;
import static org.bytedeco.cuda.global.cudart.cuMemAlloc;
import static org.bytedeco.cuda.global.cudart.cuMemGetInfo;
import static org.bytedeco.cuda.global.cudart.cuStreamBeginCapture;
import static org.bytedeco.cuda.global.cudart.cuThreadExchangeStreamCaptureMode;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.CudaException;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.Threads;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudart.CUctx_st;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.junit.jupiter.api.Test;

/** {@code DeviceArrays}, on a stand-in driver. */
class DeviceArraysTest {
    private static final long RING = 16 * MIB;

    private static CUctx_st context(int number) {
        return new CUctx_st(pointerAt((long) number * MIB));
    }

    /** Makes that context current, and allocates in it. */
    private static long allocate(int context, long bytes) {
        long[] address = new long[1];
        assertEquals(0, cuCtxSetCurrent(context(context)));
        assertEquals(0, cuMemAlloc(address, bytes));
        return address[0];
    }

    private static void assertRoundTrip(long device, int bytes) {
        byte[] sent = bits(bytes, Thread.currentThread().hashCode());
        byte[] received = new byte[bytes];
        upload(device, sent);
        download(device, received);
        assertArrayEquals(sent, received);
    }

    /** The bytes that are pinned, and the copies so far that used other memory. */
    private static List<Long> pinning() {
        SizeTPointer pinned = new SizeTPointer(1);
        SizeTPointer unpinnedCopies = new SizeTPointer(1);
        assertEquals(0, cuMemGetInfo(pinned, unpinnedCopies));
        return List.of(pinned.get(), unpinnedCopies.get());
    }

    @Test
    void everyTypeArrivesWholeAtEverySize() {
        withDeviceMemory().run(() -> {
            for (int size : new int[] {8, 4096, MIB / 4, MIB / 4 + 8, 3 * MIB, 33 * MIB + 8}) {
                byte[] bytes = bits(size, size);
                for (Class<?> type : Samples.TYPES) {
                    long device = allocate(1, size);
                    Object sent = Samples.as(type, bytes);
                    Object received = Array.newInstance(type, Array.getLength(sent));
                    upload(device, sent);
                    assertArrayEquals(bytes, bytesAt(device, size));
                    download(device, received);
                    assertTrue(Objects.deepEquals(sent, received), size + " bytes of " + type);
                }
            }
            assertEquals(List.of(RING, 0L), pinning());
        });
    }

    @Test
    void aRangeCountsTheArraysElementsAndAPositionThePointers() {
        withDeviceMemory().run(() -> {
            IntPointer device = new IntPointer(pointerAt(allocate(1, 16)));
            upload(device.position(1), new short[] {1, 2, 3, 4, 5}, 1, 3);
            short[] shorts = new short[8];
            download(device.position(0), shorts);
            assertArrayEquals(new short[] {0, 0, 2, 3, 4, 0, 0, 0}, shorts);
            download(new Pointer(device).position(6), shorts, 6, 2);
            assertArrayEquals(new short[] {0, 0, 2, 3, 4, 0, 3, 4}, shorts);

            int count = MIB + 1;
            long large = allocate(1, 4L * count);
            int[] sent = (int[]) Samples.as(int.class, bits(4 * (count + 9), 1));
            int[] expected = new int[count + 9];
            int[] received = expected.clone();
            System.arraycopy(sent, 7, expected, 3, count);
            upload(large, sent, 7, count);
            download(large, received, 3, count);
            assertArrayEquals(expected, received);
        });
    }

    @Test
    void badInputIsRefusedBeforeAnythingIsCopied() {
        withDeviceMemory().run(() -> {
            long device = allocate(1, 16);
            int[] ones = {1, 1, 1, 1};
            String up = "DeviceArrays.upload";
            String down = "DeviceArrays.download";
            refused(IndexOutOfBoundsException.class, up, () -> upload(device + 1, ones), "1 to 17", "of 16 bytes");
            refused(IndexOutOfBoundsException.class, down, () -> download(device, new long[3]), "0 to 24");
            refused(ArrayIndexOutOfBoundsException.class, up, () -> upload(device, ones, 1, 4), "of length 4");
            refused(ArrayIndexOutOfBoundsException.class, down, () -> download(device, ones, 0, -1), "length -1");
            refused(NullPointerException.class, up, () -> upload(device, null), "the array is null");
            refused(NullPointerException.class, up, () -> upload(null, ones), "NULL");
            refused(NullPointerException.class, down, () -> download(new IntPointer().position(9), ones), "NULL");
            refused(IllegalArgumentException.class, up, () -> upload(device, new int[1][1]), "int[][] is not");
            refused(IllegalArgumentException.class, down, () -> download(device, "text"), "String is not");
            upload(new Pointer(), new int[0]);
            assertArrayEquals(new byte[16], bytesAt(device, 16));
            assertArrayEquals(new int[] {1, 1, 1, 1}, ones);
        });
    }

    @Test
    void onlyTheStreamThatIsCapturedIsRefused() {
        withDeviceMemory().run(() -> {
            long device = allocate(1, 16);
            CUstream_st stream = new CUstream_st(pointerAt(MIB));
            assertEquals(0, cuStreamBeginCapture(stream, 0));
            refused(IllegalStateException.class, "DeviceArrays.upload", () -> upload(device, new int[1], stream),
                    "capture");
            assertRoundTrip(device, 16);
            int[] mode = {0};
            assertEquals(0, cuThreadExchangeStreamCaptureMode(mode));
            assertEquals(0, mode[0]);
        });
    }

    @Test
    void aFailingStatusIsThrownAndLeavesNoCopyQueued() {
        withDeviceMemory().run(() -> {
            long device = allocate(1, MIB);
            CudaException host = assertThrows(CudaException.class, () -> upload(new IntPointer(1), new int[1]));
            assertEquals("cuMemcpyHtoDAsync failed: CUDA_ERROR_INVALID_VALUE (1)", host.getMessage());

            assertEquals(0, cuCtxSetLimit(0, 1));
            CudaException late = assertThrows(CudaException.class, () -> upload(device, new byte[MIB]));
            assertEquals("cuStreamSynchronize failed: CUDA_ERROR_LAUNCH_FAILED (719)", late.getMessage());
            assertRoundTrip(allocate(1, MIB), MIB);
            assertArrayEquals(new byte[MIB], bytesAt(device, MIB));
        });
    }

    @Test
    void eachContextPinsItsOwnRingAndInheritsThatOfOneDestroyed() {
        withDeviceMemory().run(() -> {
            assertRoundTrip(allocate(1, MIB), MIB);
            assertRoundTrip(allocate(2, MIB), MIB);
            assertEquals(List.of(2 * RING, 0L), pinning());
            for (int next = 2; next < 20; next++) {
                assertEquals(0, cuCtxDestroy(context(next)));
                assertRoundTrip(allocate(next, MIB), MIB);
                assertEquals(0, cuCtxDestroy(context(next)));
                assertRoundTrip(allocate(next + 1, MIB), MIB);
            }
            assertEquals(List.of(2 * RING, 0L), pinning());
            // A JVM under Wine starts with 60 MiB more.
            assertTrue(Pointer.physicalBytes() < (Project.WINDOWS ? 260 : 200) * MIB);
        });
    }

    @Test
    void manyThreadsShareFourRingsAndNeedNoContext() {
        withDeviceMemory().run(() -> {
            int size = 5 * MIB;
            List<Long> blocks = Stream.generate(() -> allocate(1, size)).limit(12).toList();
            Threads.together(blocks.stream().<Runnable>map(device -> () -> {
                for (int round = 0; round < 3; round++) {
                    assertRoundTrip(device, size - round);
                }
                CUctx_st current = context(9);
                assertEquals(0, cuCtxGetCurrent(current));
                assertTrue(current.isNull());
            }).toList());
            assertTrue(pinning().get(0) <= 4 * RING);
        });
    }
}
