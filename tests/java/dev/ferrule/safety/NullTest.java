package dev.ferrule.safety;

import static dev.ferrule.harness.Expect.bytesAt;
import static dev.ferrule.harness.Expect.refused;
import static org.bytedeco.cuda.global.cudart.cuDriverGetVersion;
import static org.bytedeco.cuda.global.cudart.make_cudaPitchedPtr;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrule.harness.Driver;
import dev.ferrule.harness.OnOurs;
import dev.ferrule.harness.Presets;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.With;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudart.CUDA_KERNEL_NODE_PARAMS_v2;
import org.bytedeco.cuda.cudart.cudaMemcpy3DParms;
import org.bytedeco.cuda.cudart.cudaPitchedPtr;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.chrono.Seconds;
import org.junit.jupiter.api.function.Executable;

/** No native follows a null or closed pointer, and C never gets a wild address from one. */
class NullTest {
    private static <P extends Pointer> P closed(P pointer) {
        pointer.close();
        return pointer;
    }

    private static void nullRefused(String method, Executable call, String... details) {
        refused(NullPointerException.class, method, call, details);
    }

    @OnOurs
    @With(cuda = With.Cuda.WHEELS)
    void everyInstanceNativeRefusesANullReceiverAtAnyPosition() throws Throwable {
        List<Class<? extends Pointer>> types = new ArrayList<>(Presets.classes());
        types.addAll(Presets.TYPED_POINTERS);
        Pointer memory = Pointer.calloc(1, 1 << 20);
        int checked = 0;
        for (Class<? extends Pointer> type : types) {
            for (Method method : Presets.instanceNatives(type)) {
                Object[] arguments = Presets.arguments(method, memory);
                Pointer receiver = Presets.cast(type, null).position(checked++ % 3 * 1000);
                nullRefused(Presets.nameOf(method), () -> Presets.call(method, receiver, arguments),
                        "This pointer address is NULL.");
            }
        }
        assertEquals(Project.forThisLine(Map.of("13.3", 6632, "13.1", 6340, "12.9", 5643, "12.6", 5126),
                Map.of("13.3", 6326, "13.1", 6038, "12.9", 5523, "12.6", 5097)), checked);
    }

    @OnOurs
    @With(cuda = With.Cuda.WHEELS)
    void zeroAndPutRefuseEveryClosedClassAndLeavePositions() throws Throwable {
        for (Class<? extends Pointer> type : Presets.arrayClasses()) {
            for (long position : new long[] {0, 1}) {
                Pointer open = Presets.array(type, 2).fill(7).position(position);
                Pointer closed = closed(Presets.array(type, 2).position(position));
                nullRefused("Pointer.memset", closed::zero);
                if (type != PointerPointer.class) {
                    nullRefused("Pointer.memcpy", () -> open.put(closed));
                    nullRefused("Pointer.memcpy", () -> closed.put(open));
                }
                assertEquals(List.of(position, position), List.of(open.position(), closed.position()), type.getName());
                assertEquals(7, bytesAt(open.address() + open.sizeof(), 1)[0]);
                // Zeros are safe for a C++ destructor.
                open.position(0).zero().close();
            }
        }
    }

    @OnOurs
    void everyMemAndStrFunctionRefusesEachNullThatItWouldFollow() throws Throwable {
        List<Method> functions = Stream.of(BytePointer.class.getMethods())
                .filter(method -> method.getName().matches("mem.*|str(?!error).*")).toList();
        assertEquals(5 + 16, functions.size());
        List<BytePointer> nulls = Arrays.asList(null, new BytePointer(), closed(new BytePointer(8).position(4)));
        for (Method function : functions) {
            Class<?>[] types = function.getParameterTypes();
            // A null tells strtok to go on.
            int first = function.getName().equals("strtok") ? 1 : 0;
            for (int bad = first; bad < types.length && !types[bad].isPrimitive(); bad++) {
                for (BytePointer absent : nulls) {
                    Object[] arguments = Stream.of(types)
                            .map(type -> type.isPrimitive() ? (Object) 1 : new BytePointer("a\0\0\0")).toArray();
                    arguments[bad] = absent;
                    nullRefused(Presets.nameOf(function), () -> Presets.call(function, null, arguments),
                            "argument " + bad);
                }
            }
        }
    }

    @OnOurs
    void strtokWithNothingToGoOnFromIsRefused() {
        nullRefused("BytePointer.strtok", () -> BytePointer.strtok(null, new BytePointer(",")));
    }

    @OnOurs
    void aClosedArgumentIsNullAtPositionZeroAndRefusedAtAnyOther() {
        assertEquals(1, cuDriverGetVersion(closed(new IntPointer(4))));
        assertEquals(0, Driver.addressSeen(closed(new IntPointer(4))));

        IntPointer moved = closed(new IntPointer(4).position(2));
        nullRefused("cudart.cuDriverGetVersion", () -> cuDriverGetVersion(moved), "argument 0");
        nullRefused("cudart.cuMemHostGetDevicePointer", () -> Driver.addressSeen(moved), "argument 1");
        nullRefused("cudart.make_cudaPitchedPtr", () -> make_cudaPitchedPtr(moved, 0, 0, 0));
        nullRefused("cudaPitchedPtr.ptr", () -> new cudaPitchedPtr().ptr(moved));
        nullRefused("PointerPointer.put", () -> new PointerPointer<>(1).put(0, moved));
        nullRefused("BytePointer.putPointerValue", () -> new BytePointer(8).putPointerValue(moved));
        nullRefused("Pointer.free", () -> Pointer.free(moved));
        nullRefused("Pointer.realloc", () -> Pointer.realloc(moved, 8));
        nullRefused("cudaMemcpy3DParms.srcPtr",
                () -> new cudaMemcpy3DParms().srcPtr(closed(new cudaPitchedPtr(2).position(1))));
    }

    @OnOurs
    void anOffsetFromAClosedPointerIsStillClosed() {
        IntPointer ints = closed(new IntPointer(4000)).getPointer(3000);
        nullRefused("IntPointer.get", ints::get);
        nullRefused("IntPointer.put", () -> ints.put(new int[2]));
        nullRefused("Pointer.memset", ints::zero);
        nullRefused("cudart.cuDriverGetVersion", () -> cuDriverGetVersion(ints));
        nullRefused("cudaPitchedPtr.pitch", () -> closed(new cudaPitchedPtr(2)).getPointer(1).pitch());
        nullRefused("cudaPitchedPtr.pitch", () -> new cudaPitchedPtr(null).getPointer(1).pitch());
    }

    @OnOurs
    void aNullMemberIsNotFollowed() {
        CUDA_KERNEL_NODE_PARAMS_v2 node = new CUDA_KERNEL_NODE_PARAMS_v2();
        nullRefused("CUDA_KERNEL_NODE_PARAMS_v2.kernelParams", () -> node.kernelParams(0, node));
        nullRefused("CUDA_KERNEL_NODE_PARAMS_v2.kernelParams", () -> node.kernelParams(1000));
        try (PointerPointer<Pointer> table = new PointerPointer<>(2)) {
            assertEquals(node.address(), node.kernelParams(table).kernelParams(1, node).kernelParams(1).address());
        }
    }

    @OnOurs
    void theRuntimesOtherNativesRefuseNull() {
        nullRefused("Loader$Helper.addressof", () -> Loader.addressof(null));
        nullRefused("Pointer.getDirectBufferAddress", () -> new Pointer() {
            {
                getDirectBufferAddress(null);
            }
        });
    }

    @OnOurs
    void aDurationRefusesAModulusOfZero() {
        refused(ArithmeticException.class, "Seconds.modPut", () -> new Seconds(5).modPut(0));
        refused(ArithmeticException.class, "Seconds.modPut", () -> new Seconds(5).modPut(new Seconds(0)));
    }
}
