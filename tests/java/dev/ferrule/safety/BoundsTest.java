package dev.ferrule.safety;

import static dev.ferrule.harness.Expect.assertMentions;
import static dev.ferrule.harness.Expect.bytesAt;
import static dev.ferrule.harness.Expect.pointerAt;
import static dev.ferrule.harness.Expect.refused;
import static org.bytedeco.cuda.global.cudart.cuCrealf;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.OnOurs;
import dev.ferrule.harness.Presets;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.With;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.bytedeco.cuda.cudart.CUDA_KERNEL_NODE_PARAMS_v2;
import org.bytedeco.cuda.cudart.CUDA_RESOURCE_VIEW_DESC_v1;
import org.bytedeco.cuda.cudart.CUtensorMap;
import org.bytedeco.cuda.cudart.cudaMemcpy3DParms;
import org.bytedeco.cuda.cudart.cudaPitchedPtr;
import org.bytedeco.cuda.cudart.float2;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.ShortPointer;
import org.junit.jupiter.api.function.Executable;

/** Wherever the true size is known, an access outside it throws and changes nothing. */
@With(cuda = With.Cuda.NONE)
class BoundsTest {
    private static void outOfBounds(String method, Executable call, String... details) {
        refused(IndexOutOfBoundsException.class, method, call, details);
    }

    @OnOurs
    void theMessageNamesTheIndexAndTheBound() {
        outOfBounds("CUtensorMap.opaque", () -> new CUtensorMap().opaque(-1), "-1", "16");
        outOfBounds("cudaPitchedPtr.pitch", () -> new cudaPitchedPtr(2).position(2).pitch(9), "2");
        outOfBounds("IntPointer.get", () -> new IntPointer(5).get(7), "7");
    }

    @OnOurs
    @With(cuda = With.Cuda.WHEELS)
    void everyAccessorOfEveryClassRefusesAPositionOutsideItsAllocation() throws Throwable {
        Pointer memory = Pointer.calloc(1, 1 << 20);
        for (Class<? extends Pointer> type : Presets.arrayClasses()) {
            try (Pointer two = Presets.array(type, 2).zero()) {
                for (Method method : Presets.instanceNatives(type)) {
                    Object[] arguments = Presets.arguments(method, memory);
                    if (arguments.length == 3 && method.getParameterTypes()[0].isArray()
                            && arguments[2] instanceof Integer) {
                        arguments[2] = 1;
                    }
                    for (long position : new long[] {2, -1, 1L << 62}) {
                        two.position(position);
                        outOfBounds(Presets.nameOf(method), () -> Presets.call(method, two, arguments));
                    }
                }
            }
        }
    }

    @OnOurs
    @With(cuda = With.Cuda.WHEELS)
    void everyMemberIndexIsCheckedOrFollowsANullMember() throws Throwable {
        Pointer memory = Pointer.calloc(1, 1 << 20);
        int checked = 0;
        for (Class<? extends Pointer> type : Presets.arrayClasses()) {
            Pointer struct = Presets.array(type, 1).zero();
            for (Method method : Presets.instanceNatives(type)) {
                boolean isSetter = method.getReturnType() == type || method.getReturnType() == void.class;
                int indices = method.getParameterCount() - (isSetter ? 1 : 0);
                for (int i = 0; i < indices && method.getParameterTypes()[i] == int.class; i++) {
                    for (int index : new int[] {-1, struct.sizeof(), Integer.MAX_VALUE, Integer.MIN_VALUE}) {
                        Object[] arguments = Presets.arguments(method, memory);
                        arguments[i] = index;
                        Throwable thrown = assertThrows(RuntimeException.class,
                                () -> Presets.call(method, struct, arguments), () -> method + " at " + index);
                        assertTrue(thrown.toString().matches(".*(IndexOutOfBounds|NullPointer)Exception: .*"));
                        assertMentions(thrown.getMessage(), Presets.nameOf(method));
                        checked++;
                    }
                }
            }
            assertArrayEquals(new byte[struct.sizeof()], bytesAt(struct.address(), struct.sizeof()), type.getName());
        }
        assertEquals(Project.forThisLine(Map.of("13.3", 1864, "13.1", 1832, "12.9", 1448, "12.6", 1320),
                Map.of("13.3", 1824, "13.1", 1792, "12.9", 1440, "12.6", 1312)), checked);
    }

    @OnOurs
    void aFixedMemberArrayIsCheckedInAViewToo() {
        CUDA_RESOURCE_VIEW_DESC_v1 view = new CUDA_RESOURCE_VIEW_DESC_v1(Pointer.calloc(2, 112));
        outOfBounds("CUDA_RESOURCE_VIEW_DESC_v1.reserved", () -> view.reserved(16, 1));
        assertEquals(0, view.position(1).format());
    }

    @OnOurs
    void everyTypedPointerRefusesAnIndexOutsideItsAllocation() throws Throwable {
        for (Class<? extends Pointer> type : Presets.TYPED_POINTERS) {
            Method get = type.getMethod("get", long.class);
            String name = type.getSimpleName() + ".get";
            Pointer three = Presets.array(type, 3).position(1);
            for (long index : new long[] {-2, 2, 1L << 32, 1L << 61, 1L << 62, Long.MAX_VALUE, Long.MIN_VALUE}) {
                outOfBounds(name, () -> Presets.call(get, three, index));
            }
            outOfBounds(name, () -> Presets.call(get, Presets.array(type, 0), 1));
        }
    }

    @OnOurs
    @With(options = "-Dorg.bytedeco.javacpp.noPointerGC=true")
    void anAllocationIsBoundedWithoutJavaCppsAccounting() {
        IntPointer ints = new IntPointer(100);
        assertEquals(1, new BytePointer(ints).put(399, (byte) 1).get(399));
        outOfBounds("IntPointer.get", () -> ints.get(110));
        outOfBounds("IntPointer.get", () -> ints.get(-1));
    }

    @OnOurs
    void aWideValueMustFitWhole() {
        BytePointer bytes = new BytePointer(10).zero();
        bytes.putLong(2, -1).putInt(6, -1).putShort(8, (short) -1);
        outOfBounds("BytePointer.putLong", () -> bytes.putLong(3, 0));
        outOfBounds("BytePointer.getInt", () -> bytes.getInt(7));
        outOfBounds("BytePointer.getShort", () -> bytes.getShort(9));
        outOfBounds("BytePointer.putPointerValue", () -> bytes.putPointerValue(3, null));
        assertEquals(-1, bytes.getLong(2));
    }

    @OnOurs
    void theAllocationBoundsItsCastsAndOffsetsToo() {
        IntPointer ints = new IntPointer(4).zero();
        outOfBounds("BytePointer.get", () -> new BytePointer(ints).get(16));
        outOfBounds("BytePointer.get", () -> new BytePointer(new Pointer(new ShortPointer(ints))).get(16));
        outOfBounds("IntPointer.get", () -> ints.getPointer(1).get(3));
        outOfBounds("IntPointer.get", () -> ints.getPointer(1).get(-2));
        outOfBounds("LongPointer.get", () -> ints.getPointer(LongPointer.class).get(2));
        outOfBounds("cudaPitchedPtr.pitch", () -> new cudaPitchedPtr(2).getPointer(1).position(1).pitch(9));
    }

    @OnOurs
    void aStructThatIsCopiedMustBeInsideItsAllocation() {
        cudaPitchedPtr past = new cudaPitchedPtr(2).position(2);
        outOfBounds("cudaMemcpy3DParms.srcPtr", () -> new cudaMemcpy3DParms().srcPtr(past));
        outOfBounds("cudart.cuCrealf", () -> cuCrealf(new float2(2).position(2)));
    }

    @OnOurs
    void everyBulkCopyRefusesABadRangeOrANullArray() throws Throwable {
        List<Method> copies = Presets.TYPED_POINTERS.stream().flatMap(type -> Presets.instanceNatives(type).stream())
                .filter(method -> method.getParameterTypes()[0].isArray()).toList();
        assertEquals(16, copies.size());
        for (Method copy : copies) {
            Class<?> element = copy.getParameterTypes()[0].getComponentType();
            String name = Presets.nameOf(copy);
            Pointer eight = Presets.array(copy.getDeclaringClass().asSubclass(Pointer.class), 8).fill(1);
            byte[] before = bytesAt(eight.address(), 8 * eight.sizeof());
            Object four = Array.newInstance(element, 4);
            for (int[] range : new int[][] {{2, 4}, {-1, 2}, {0, -1}, {Integer.MAX_VALUE, 1}}) {
                refused(ArrayIndexOutOfBoundsException.class, name,
                        () -> Presets.call(copy, eight, four, range[0], range[1]));
            }
            refused(NullPointerException.class, name, () -> Presets.call(copy, eight, null, 0, 1));
            outOfBounds(name, () -> Presets.call(copy, eight.position(5), four, 0, 4));
            assertTrue(Objects.deepEquals(Array.newInstance(element, 4), four));
            assertArrayEquals(before, bytesAt(eight.address(), before.length));
        }
    }

    @OnOurs
    void theMemFunctionsStayInsideEachAllocation() {
        IntPointer small = new IntPointer(1, 2);
        IntPointer large = new IntPointer(7, 7, 7, 7);
        for (long size : new long[] {9, Long.MAX_VALUE}) {
            outOfBounds("Pointer.memset", () -> Pointer.memset(small, 0, size));
            outOfBounds("Pointer.memcpy", () -> Pointer.memcpy(small, large, size));
            outOfBounds("Pointer.memcpy", () -> Pointer.memcpy(large, small, size));
            outOfBounds("Pointer.memmove", () -> Pointer.memmove(small, large, size));
            outOfBounds("Pointer.memcmp", () -> Pointer.memcmp(large, small, size));
            outOfBounds("Pointer.memchr", () -> Pointer.memchr(small, 99, size));
        }
        outOfBounds("Pointer.memcpy", () -> small.position(1).put((Pointer) large.position(2)));
        outOfBounds("Pointer.memset", () -> small.limit(3).zero());
        assertEquals(List.of(1L, 2L), List.of(small.position(), large.position()));
        assertEquals(List.of(1, 2, 7), List.of(small.get(-1), small.get(0), large.get(-2)));
    }

    @OnOurs
    void memcpyAllowsRangesThatOverlap() {
        int[] values = IntStream.range(0, 5000).toArray();
        IntPointer ints = new IntPointer(values);
        Pointer.memcpy(ints.getPointer(1), ints, 4 * 4999);
        int[] moved = new int[4999];
        ints.position(1).get(moved);
        assertArrayEquals(Arrays.copyOf(values, 4999), moved);
    }

    @OnOurs
    void aNegativeSizeIsRefusedEvenWhereNoBoundIsKnown() {
        Pointer block = pointerAt(1L << 40);
        refused(IllegalArgumentException.class, "Pointer.memset", () -> Pointer.memset(block, 0, -1));
        refused(IllegalArgumentException.class, "Pointer.memcpy", () -> Pointer.memcpy(block, block, -1));
    }

    @OnOurs
    void theStrFunctionsStayInsideEachAllocation() {
        BytePointer small = new BytePointer("ab");
        BytePointer large = new BytePointer("abcdef");
        outOfBounds("BytePointer.strchr", () -> BytePointer.strchr(new BytePointer("a").position(2), 'z'));
        outOfBounds("BytePointer.strcpy", () -> BytePointer.strcpy(small, large));
        outOfBounds("BytePointer.strncpy", () -> BytePointer.strncpy(small, new BytePointer("x"), 4));
        outOfBounds("BytePointer.strcat", () -> BytePointer.strcat(small, new BytePointer("c")));
        outOfBounds("BytePointer.strncat", () -> BytePointer.strncat(small, large, 1));
        outOfBounds("BytePointer.strxfrm", () -> BytePointer.strxfrm(small, large, 7));
        outOfBounds("BytePointer.put", () -> small.putString("abcd"));
        assertEquals("ab", small.getString());
    }

    @OnOurs
    void noCapacityHidesAnOverrun() {
        outOfBounds("FloatPointer.put", () -> new FloatPointer(new BytePointer(4096)).put(1024, 1f), "4096 bytes");
        outOfBounds("IntPointer.get", () -> new IntPointer(4).capacity(100).get(4));
        outOfBounds("LongPointer.get", () -> new LongPointer(new BytePointer(64 << 20)).get(8 << 20));
        outOfBounds("cudaPitchedPtr.ysize", () -> new cudaPitchedPtr(new BytePointer(31)).ysize());
    }

    @OnOurs
    void anOffsetPastTheEndIsRefusedEvenWhereItLandsInAnotherAllocation() {
        List<IntPointer> neighbours = IntStream.range(0, 100).mapToObj(i -> new IntPointer(4)).toList();
        for (int offset = 4; offset < 400; offset++) {
            IntPointer past = neighbours.get(50).getPointer(offset);
            // With a neighbour's very address, it cannot be told from that neighbour.
            if (!neighbours.contains(past)) {
                outOfBounds("IntPointer.get", past::get);
            }
        }
    }

    @OnOurs
    void aChainOfAnyLengthIsBounded() {
        ByteBuffer direct = ByteBuffer.allocateDirect(200_000);
        for (Pointer memory : List.of(new BytePointer(200_000), Pointer.malloc(200_000), new Pointer(direct))) {
            BytePointer next = new BytePointer(memory);
            for (int i = 0; i < 200_000; i++) {
                next = next.put((byte) 1).getPointer(1);
            }
            outOfBounds("BytePointer.get", next::get, "200000 bytes");
        }
    }

    @OnOurs
    void aMemberViewIsBoundedByItsStructsAllocation() {
        outOfBounds("IntPointer.get", () -> new CUDA_RESOURCE_VIEW_DESC_v1().reserved().get(17), "112 bytes");
        outOfBounds("cudaPitchedPtr.pitch", () -> new cudaMemcpy3DParms().dstPtr().position(2).pitch());
        Pointer overBuffer = new Pointer(ByteBuffer.allocateDirect(112));
        outOfBounds("IntPointer.get", () -> new CUDA_RESOURCE_VIEW_DESC_v1(overBuffer).reserved().get(17));
    }

    @OnOurs
    void aStoredAddressIsBoundedWhenItIsFollowed() {
        CUDA_KERNEL_NODE_PARAMS_v2 node = new CUDA_KERNEL_NODE_PARAMS_v2().kernelParams(new PointerPointer<>(2));
        outOfBounds("CUDA_KERNEL_NODE_PARAMS_v2.kernelParams", () -> node.kernelParams(2), "16 bytes");
        outOfBounds("PointerPointer.get", () -> node.kernelParams().get(2));
    }

    @OnOurs
    void mallocsMemoryIsBounded() {
        outOfBounds("IntPointer.put", () -> new IntPointer(Pointer.malloc(10)).put(2, 1), "10 bytes");
        outOfBounds("Pointer.memset", () -> Pointer.memset(Pointer.calloc(3, 4), 0, 13), "12 bytes");
        for (long size : new long[] {4, 12, 1 << 20}) {
            IntPointer resized = new IntPointer(Pointer.realloc(Pointer.malloc(8), size)).put(size / 4 - 1, 1);
            outOfBounds("IntPointer.get", () -> resized.get(size / 4), size + " bytes");
        }
    }

    @OnOurs
    void aDirectBufferIsBounded() {
        outOfBounds("FloatPointer.put",
                () -> new FloatPointer(ByteBuffer.allocateDirect(16).asFloatBuffer()).put(4, 1));
        outOfBounds("LongPointer.get", () -> new LongPointer(new BytePointer(ByteBuffer.allocateDirect(16))).get(2));
        outOfBounds("BytePointer.get", () -> new BytePointer(ByteBuffer.allocateDirect(16).slice(4, 4)).get(-5));
        outOfBounds("BytePointer.get", () -> new BytePointer(new IntPointer(4).asByteBuffer()).get(16));
    }
}
