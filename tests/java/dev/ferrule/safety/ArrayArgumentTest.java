package dev.ferrule.safety;

import static dev.ferrule.harness.Expect.pointerAt;
import static dev.ferrule.harness.Expect.refused;
import static org.bytedeco.cuda.global.cudart.cuCtxGetStreamPriorityRange;
import static org.bytedeco.cuda.global.cudart.cuDeviceGetByPCIBusId;
import static org.bytedeco.cuda.global.cudart.cuDeviceGetExecAffinitySupport;
import static org.bytedeco.cuda.global.cudart.cuDeviceGetName;
import static org.bytedeco.cuda.global.cudart.cuDriverGetVersion;
import static org.bytedeco.cuda.global.cudart.cuGetErrorName;
import static org.bytedeco.cuda.global.cudart.cuGetErrorString;
import static org.bytedeco.cuda.global.cudart.cuGraphGetNodes;
import static org.bytedeco.cuda.global.cudart.cuMemHostGetDevicePointer;
import static org.bytedeco.cuda.global.nppisu.nppiMalloc_32f_C1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Driver;
import dev.ferrule.harness.Fork;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnBoth;
import dev.ferrule.harness.OnOurs;
import dev.ferrule.harness.Presets;
import dev.ferrule.harness.StandIn;
import dev.ferrule.harness.With;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudart.CUgraphNode_st;
import org.bytedeco.cuda.cudart.CUgraph_st;
import org.bytedeco.cuda.global.nppisu;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.CharPointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.ShortPointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Arrays, buffers and strings that are copied for C. */
class ArrayArgumentTest {
    private static void overrun(String function, Executable call) {
        refused(ArrayIndexOutOfBoundsException.class, "cudart." + function, call, "argument 0");
    }

    private static void cannotCarry(String method, Executable call) {
        refused(UnsupportedOperationException.class, method, call, "Pointer");
    }

    @OnOurs
    void aSliceIsWrittenAtItsOffsetAndPosition() {
        IntBuffer ints = IntBuffer.allocate(6);
        assertEquals(0, cuDriverGetVersion(ints.slice(2, 4).position(1)));
        assertArrayEquals(new int[] {0, 0, 0, 13030, 0, 0}, ints.array());

        LongBuffer longs = LongBuffer.wrap(new long[] {1, 2, 3, 4});
        assertEquals(0, cuMemHostGetDevicePointer(longs.slice(1, 3).position(1), pointerAt(64), 0));
        assertArrayEquals(new long[] {1, 2, 64, 4}, longs.array());

        byte[] bytes = ".........".getBytes(StandardCharsets.US_ASCII);
        assertEquals(0, cuDeviceGetName(ByteBuffer.wrap(bytes).slice(1, 7).position(2), 5, 0));
        assertEquals("...Stand.", new String(bytes, StandardCharsets.US_ASCII));
    }

    @OnOurs
    void twoOutputsInOneArrayAreBothKept() {
        for (int length : new int[] {2, 100, 100_000}) {
            int[] both = new int[length];
            int last = length - 1;
            assertEquals(0, cuCtxGetStreamPriorityRange(IntBuffer.wrap(both, 0, 1), IntBuffer.wrap(both, last, 1)));
            assertEquals(List.of(9, 1), List.of(both[0], both[last]));
            assertEquals(0, cuCtxGetStreamPriorityRange(IntBuffer.wrap(both, last, 1).slice(), IntBuffer.wrap(both)));
            assertEquals(List.of(1, 9), List.of(both[0], both[last]));
        }
    }

    @OnOurs
    void anOverrunOfUpTo4096BytesThrowsAndWritesNothingBack() {
        overrun("cuDriverGetVersion", () -> cuDriverGetVersion(new int[0]));
        overrun("cuDriverGetVersion", () -> cuDriverGetVersion(IntBuffer.allocate(2).position(2)));
        for (int length : new int[] {0, 1, 15, 16, 17, 4096, 70_001, 3 << 20}) {
            byte[] name = new byte[length];
            int[] flags = new int[length];
            for (int excess : new int[] {1, 240, 4096}) {
                overrun("cuDeviceGetName", () -> cuDeviceGetName(name, length + excess, 0));
                overrun("cuDeviceGetName", () -> cuDeviceGetName(ByteBuffer.wrap(name), length + excess, 0));
                // No check knows this length, so only the canary can tell.
                String function = "cuDeviceGetExecAffinitySupport";
                int bytes = length * Integer.BYTES + excess;
                overrun(function, () -> cuDeviceGetExecAffinitySupport(flags, bytes, 0));
                overrun(function, () -> cuDeviceGetExecAffinitySupport(IntBuffer.wrap(flags), bytes, 0));
            }
            assertArrayEquals(new int[length], flags);
            assertArrayEquals(new byte[length], name);
            assertEquals(0, cuDeviceGetName(name, length, 0));
            assertTrue(length == 0 || name[0] == 'S');
        }
    }

    @OnOurs
    void anOverrunOfOneArrayLeavesTheOthersUnwritten() {
        int[] sound = {7};
        refused(ArrayIndexOutOfBoundsException.class, "cudart.cuCtxGetStreamPriorityRange",
                () -> cuCtxGetStreamPriorityRange(sound, new int[0]), "argument 1");
        overrun("cuCtxGetStreamPriorityRange", () -> cuCtxGetStreamPriorityRange(new int[0], sound));
        assertEquals(7, sound[0]);
    }

    @OnOurs
    void onePointerCannotTakeSeveralAddresses() {
        CUgraph_st graph = new CUgraph_st(pointerAt(64));
        CUgraphNode_st node = new CUgraphNode_st();
        refused(ArrayIndexOutOfBoundsException.class, "cudart.cuGraphGetNodes",
                () -> cuGraphGetNodes(graph, node, new SizeTPointer(1).put(2)), "argument 1");
        assertTrue(node.isNull());
        assertEquals(0, cuGraphGetNodes(graph, node, new SizeTPointer(1).put(1)));
        assertEquals(64, node.address());
    }

    @OnBoth
    void aBufferWithNoArrayToCopyThrowsBeforeCIsCalled() {
        IntBuffer least = IntBuffer.allocate(1);
        assertThrows(ReadOnlyBufferException.class,
                () -> cuCtxGetStreamPriorityRange(least, IntBuffer.allocate(1).asReadOnlyBuffer()));
        assertThrows(UnsupportedOperationException.class,
                () -> cuCtxGetStreamPriorityRange(least, ByteBuffer.allocate(4).asIntBuffer()));
        assertEquals(0, least.get(0));
    }

    @OnOurs
    void aPointerOverADirectBufferStartsAtItsPosition() {
        ByteBuffer bytes = ByteBuffer.allocateDirect(64).order(ByteOrder.nativeOrder());
        long start = new BytePointer(bytes).address();
        List<Pointer> pointers = List.of(new ShortPointer(bytes.asShortBuffer().position(3)),
                new CharPointer(bytes.asCharBuffer().position(3)), new IntPointer(bytes.asIntBuffer().position(3)),
                new FloatPointer(bytes.asFloatBuffer().position(3)), new LongPointer(bytes.asLongBuffer().position(3)),
                new DoublePointer(bytes.asDoubleBuffer().position(3)), new Pointer(bytes.asIntBuffer().position(3)));
        for (Pointer pointer : pointers) {
            assertEquals(List.of(start, 3L), List.of(pointer.address(), pointer.position()), pointer.toString());
        }
        assertEquals(0, cuDriverGetVersion((IntPointer) pointers.get(2)));
        assertEquals(13030, bytes.getInt(12));
    }

    @OnOurs
    void anArrayOrBufferCannotCarryAPointerBack() {
        byte[] array = new byte[64];
        cannotCarry("cudart.cuGetErrorString", () -> cuGetErrorString(1, array));
        cannotCarry("cudart.cuGetErrorString", () -> cuGetErrorString(1, ByteBuffer.wrap(array)));
        cannotCarry("cudart.cuGetErrorString", () -> cuGetErrorString(1, ByteBuffer.allocateDirect(64)));
        cannotCarry("cudart.cuGetErrorName", () -> cuGetErrorName(1, array));
        assertArrayEquals(new byte[64], array);
        BytePointer text = new BytePointer();
        assertEquals(0, cuGetErrorString(1, text));
        assertEquals("invalid argument", text.getString());
    }

    @OnOurs
    @With(cuda = With.Cuda.WHEELS)
    void noArrayIsMadeOfDeviceMemory() {
        List<Method> overloads =
                Stream.of(nppisu.class.getMethods()).filter(method -> method.getReturnType().isArray()).toList();
        assertEquals(18, overloads.size());
        for (Method overload : overloads) {
            cannotCarry(Presets.nameOf(overload),
                    () -> Presets.call(overload, null, Presets.arguments(overload, null)));
        }
    }

    @Test
    void aBufferResultIsOfItsDeclaredClassAndKeepsTheAddress() {
        Fork.withStandIn(Jvm.ferrule())
                .libraries(StandIn.compile("driver.c", StandIn.soname("nppisu")), StandIn.empty(StandIn.soname("nppc")))
                .run(() -> {
                    IntBuffer step = IntBuffer.allocate(1);
                    FloatBuffer image = nppiMalloc_32f_C1(5, 2, step);
                    assertEquals(0x7000_0000_0000L, new Pointer(image).address());
                    assertEquals(20, step.get(0));
                });
    }

    @OnOurs
    @With(options = "-Dfile.encoding=US-ASCII")
    void textReachesCAsUtf8() {
        assertEquals(StandardCharsets.US_ASCII, Charset.defaultCharset());
        for (String text : List.of("", "plain", "noyau_é", "核", "smile😀", "half" + (char) 0xd83d + "!")) {
            assertArrayEquals(text.getBytes(StandardCharsets.UTF_8), Driver.bytesSeen(text), text);
        }
        int[] length = new int[1];
        for (int count : new int[] {1, 63, 64, 65, 5000, 1 << 20}) {
            assertEquals(0, cuDeviceGetByPCIBusId(length, "核😀".repeat(count)));
            assertEquals(7 * count, length[0]);
        }
        for (int count : new int[] {255, 256, 257, 5000}) {
            assertEquals(0, cuDeviceGetByPCIBusId(length, "k".repeat(count)));
            assertEquals(count, length[0]);
            assertEquals(0, cuDeviceGetByPCIBusId(length, "核".repeat(count)));
            assertEquals(3 * count, length[0]);
        }
    }
}
