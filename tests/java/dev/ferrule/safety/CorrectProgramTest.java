package dev.ferrule.safety;

import static dev.ferrule.harness.Expect.pointerAt;
import static org.bytedeco.cuda.global.cudart.cuDeviceGetName;
import static org.bytedeco.cuda.global.cudart.cuDriverGetVersion;
import static org.bytedeco.cuda.global.cudart.cuGetErrorString;
import static org.bytedeco.cuda.global.cudart.cuMemAllocHost;
import static org.bytedeco.cuda.global.cudart.cuModuleGetFunction;
import static org.bytedeco.cuda.global.cudart.make_cudaPitchedPtr;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Driver;
import dev.ferrule.harness.OnBoth;
import dev.ferrule.harness.With;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.bytedeco.cuda.cudart.CUDA_RESOURCE_VIEW_DESC_v1;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.cudaMemcpy3DParms;
import org.bytedeco.cuda.cudart.cudaPitchedPtr;
import org.bytedeco.cuda.cudart.uint2;
import org.bytedeco.cuda.nvml.nvmlVgpuMetadata_t;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.junit.jupiter.api.Tag;

/** No check refuses a correct program: each of these looks wrong, and works under upstream's natives too. */
@Tag("ci")
class CorrectProgramTest {
    @OnBoth
    void aCastIsIndexedPastTheCapacityThatItInherited() {
        BytePointer bytes = new BytePointer(new LongPointer(1, -1));
        assertEquals(2, bytes.capacity());
        assertEquals(-1, bytes.get(15));
        assertEquals(-1, new IntPointer(bytes).get(3));
        assertEquals(-1, bytes.getLong(8));
        byte[] all = new byte[16];
        bytes.get(all);
        assertEquals(-1, all[15]);
        assertEquals(9, new LongPointer(new cudaPitchedPtr().ysize(9)).get(3));
        assertEquals(4, new uint2(new cudaPitchedPtr().ysize(4)).position(3).x());
    }

    @OnBoth
    void aPointerThatCRepointedIsReadPastItsOldCapacity() {
        BytePointer text = new BytePointer(1);
        assertEquals(0, cuGetErrorString(1, text));
        assertEquals('t', text.get(15));
        assertEquals(16, BytePointer.strlen(text));
        assertEquals('t', new BytePointer(text).get(15));

        IntPointer ints = new IntPointer(2);
        BytePointer earlierCast = new BytePointer(ints);
        assertEquals(0, cuMemAllocHost(ints, 4000));
        assertEquals(5, ints.put(999, 5).get(999));
        assertEquals(5, ints.getPointer(999).get());
        assertEquals(6, earlierCast.put(7, (byte) 6).get(7));
        assertEquals(0, ints.capacity(1000).<IntPointer>zero().get(999));
    }

    @OnBoth
    void aCastThatCRepointedIsReadPastTheOldAllocation() {
        IntPointer cast = new IntPointer(new LongPointer(1));
        assertEquals(0, cuMemAllocHost(cast, 4000));
        assertEquals(5, cast.put(999, 5).get(999));
        assertEquals(5, cast.getPointer(999).get());
    }

    @OnBoth
    void aClosedPointerIsUsedAgainAsAnOutput() {
        IntPointer ints = new IntPointer(2).position(1);
        ints.close();
        assertEquals(0, cuMemAllocHost(ints, 4000));
        assertEquals(5, ints.put(99, 5).get(99));
    }

    @OnBoth
    void limitAndALoweredCapacityBoundNothing() {
        IntPointer ints = new IntPointer(1, 2, 3, 4);
        assertEquals(4, ints.limit(1).get(3));
        assertEquals(4, ints.capacity(1).get(3));
        assertEquals(0, new BytePointer("abc").get(3));
        assertEquals(7, new IntPointer(Pointer.calloc(8, 4)).capacity(1).put(7, 7).get(7));
        assertEquals(0, new IntPointer(ByteBuffer.allocateDirect(16).asIntBuffer().limit(1)).get(3));
        assertEquals(0, new BytePointer(new IntPointer(ByteBuffer.allocateDirect(16).asIntBuffer())).get(15));
    }

    @OnBoth
    void anOffsetPointerReachesBackIntoItsAllocation() {
        IntPointer ints = new IntPointer(1, 2, 3, 4);
        assertEquals(1, ints.getPointer(2).get(-2));
        assertEquals(4, ints.getPointer(4).get(-1));
        assertEquals(4, ints.getPointer(9).getPointer(-6).get());
        assertEquals(4, ints.position(100).get(-97));
        assertEquals(1, ints.position(-5).get(5));
        CUDA_RESOURCE_VIEW_DESC_v1 struct = new CUDA_RESOURCE_VIEW_DESC_v1().lastLayer(8);
        assertEquals(8, struct.reserved().get(-1));
        Reference.reachabilityFence(struct);
    }

    @OnBoth
    @With(cuda = With.Cuda.WHEELS)
    void anOpenEndedArrayRunsOnPastItsStruct() {
        for (Pointer memory : List.of(new BytePointer(1000), Pointer.malloc(1000), new nvmlVgpuMetadata_t(5))) {
            assertEquals(7, new nvmlVgpuMetadata_t(memory).opaqueData(700, (byte) 7).opaqueData(700));
        }
    }

    @OnBoth
    void aPositionAloneIsAPlainValue() {
        Pointer value = new Pointer().position(64);
        assertEquals(64, new cudaPitchedPtr().ptr(value).ptr().address());
        assertEquals(64, new PointerPointer<>(1).put(0, value).get().address());
        assertEquals(64, new BytePointer(8).putPointerValue(value).getPointerValue().address());
        assertEquals(64, make_cudaPitchedPtr(value, 0, 0, 0).ptr().address());
        assertEquals(64, Driver.addressSeen(value));
        assertEquals(64, Driver.addressSeen(new IntPointer().getPointer(16)));
    }

    @OnBoth
    void nothingIsCopiedFromOrToNowhere() {
        assertTrue(Pointer.isNull(Pointer.memcpy(null, null, 0)));
        assertTrue(Pointer.isNull(Pointer.memmove(null, null, 0)));
        assertTrue(Pointer.isNull(Pointer.memset(null, 0, 0)));
        assertNull(Pointer.memchr(null, 0, 0));
        assertEquals(0, Pointer.memcmp(null, null, 0));
        assertEquals(0, BytePointer.strncmp(null, null, 0));
        IntPointer end = new IntPointer(2).position(2);
        assertSame(end, end.zero());
        assertSame(end, end.put(new int[0]).get(new int[3], 3, 0));
        assertEquals(0, new IntPointer(new int[0]).capacity());
        assertEquals("", new BytePointer("").getString());
    }

    @OnBoth
    void boundedFunctionsStopWhereTheyFindWhatTheyLookFor() {
        BytePointer unended = new BytePointer(new byte[] {'a', 'b'});
        assertEquals(0, BytePointer.strncmp(unended, new BytePointer("abc"), 2));
        assertEquals(0, BytePointer.strncmp(new BytePointer("ab"), new BytePointer("ab"), -1));
        assertEquals(unended.address() + 1, Pointer.memchr(unended, 'b', 1000).address());
        assertEquals(2, BytePointer.strlen(BytePointer.strncpy(new BytePointer(3).zero(), unended, 2)));
        assertEquals(2, BytePointer.strlen(BytePointer.strncat(new BytePointer(3).zero(), unended, 2)));
        assertEquals(2, BytePointer.strlen(BytePointer.strncat(new BytePointer(3).zero(), new BytePointer("ab"), 99)));
    }

    @OnBoth
    void anEmptyOrNullArrayThatCLeavesAloneIsFine() {
        assertEquals(0, cuDeviceGetName(new byte[0], 0, 0));
        assertEquals(0, cuDeviceGetName((byte[]) null, 0, 0));
        assertEquals(0, cuDeviceGetName((ByteBuffer) null, 0, 0));
        assertEquals(0, cuDeviceGetName(ByteBuffer.allocate(0), 0, 0));
        assertEquals(0, cuDeviceGetName(ByteBuffer.allocateDirect(0), 0, 0));
        assertEquals(1, cuDeviceGetName(new byte[256], 256, 7));
        assertEquals(1, cuDriverGetVersion((int[]) null));
        assertEquals(1, cuModuleGetFunction(new CUfunc_st(), null, (String) null));
    }

    @OnBoth
    void aBufferIsWrittenPastItsLimitAndKeepsItsPosition() {
        for (ByteBuffer buffer : List.of(ByteBuffer.allocate(12), ByteBuffer.allocateDirect(12))) {
            assertEquals(0, cuDeviceGetName(buffer.position(2).limit(3), 8, 0));
            assertEquals(2, buffer.position());
            assertEquals("\0\0Stand-in\0\0", StandardCharsets.US_ASCII.decode(buffer.clear()).toString());
        }
    }

    @OnBoth
    void aPositionCountsBytesForAVoidPointerAndElementsForATypedOne() {
        IntPointer ints = new IntPointer(0, 0, 0, 0).position(3);
        assertEquals(ints.address() + 3, Driver.addressSeen(ints));
        assertEquals(0, cuDriverGetVersion(ints));
        assertEquals(13030, ints.get());
        assertEquals(ints.address() + 15, Driver.addressSeen(ints.position(15)));
        Pointer.memset(ints, 1, 1);
        assertEquals(1 << 24 | 13030, ints.position(3).get());
    }

    @OnBoth
    void aDevicePointerIsPassedWithAnyPosition() {
        FloatPointer device = new FloatPointer(pointerAt(0x7000_0000_0000L)).capacity(4);
        assertEquals(device.address() + 4000, Driver.addressSeen(device.position(4000)));
        assertEquals(device.address() - 8, Driver.addressSeen(device.position(-8)));
        BytePointer host = new BytePointer(4);
        assertEquals(host.address() + 4, Driver.addressSeen(host.position(4)));
    }

    @OnBoth
    void aStringMayBeEndedByHand() {
        assertArrayEquals("kernel".getBytes(StandardCharsets.US_ASCII), Driver.bytesSeen("kernel\0"));
        assertArrayEquals("a".getBytes(StandardCharsets.US_ASCII), Driver.bytesSeen("a\0b"));
    }

    @OnBoth
    void aStructIsAllocatedOnlyAsFarAsItIsUsed() {
        assertEquals(5, new cudaPitchedPtr(new BytePointer(16)).pitch(5).pitch());
    }

    @OnBoth
    void aSliceOrABufferOfOneElementIsReadPastItsEnd() {
        ByteBuffer whole = ByteBuffer.allocateDirect(16).put(15, (byte) 3);
        assertEquals(3, new BytePointer(whole.slice(4, 4)).get(11));
        assertEquals(3, new BytePointer(pointerAt(new Pointer(whole).address()).asByteBuffer()).get(15));
        assertEquals(4, new IntPointer(new IntPointer(1, 2, 3, 4).limit(1).asBuffer()).get(3));
    }

    @OnBoth
    void aStructOnTheDeviceHasMembersWithAddresses() {
        cudaMemcpy3DParms onDevice = new cudaMemcpy3DParms(pointerAt(1L << 46));
        assertEquals((1L << 46) + onDevice.offsetof("extent"), onDevice.extent().address());
    }

    @OnBoth
    void aSmallNumberWithACapacityIsAProgramsOwnValue() {
        assertEquals(42, Driver.addressSeen(pointerAt(42).capacity(8)));
        assertEquals(42, new cudaPitchedPtr().ptr(pointerAt(42).capacity(8)).ptr().address());
    }

    @OnBoth
    void anEmptyAllocationIsUsedAsIfItHadOneElement() {
        IntPointer output = new IntPointer(0);
        assertEquals(0, cuDriverGetVersion(output));
        assertEquals(13030, output.get());
        assertEquals(0, output.<IntPointer>zero().get());
        assertEquals(7, output.<IntPointer>put(new IntPointer(1).put(7)).get());
        assertEquals("", new BytePointer(0).<BytePointer>zero().getString());
    }

    @OnBoth
    void memoryThatCFreedIsUsedAgainByC() {
        for (int size = 1; size < 300; size++) {
            Driver.freeInC(Pointer.malloc(size));
            BytePointer bytes = new BytePointer(Driver.allocateInC(size + 6));
            assertEquals(1, bytes.put(size + 5, (byte) 1).get(size + 5));
            Pointer.free(bytes);
        }
    }
}
