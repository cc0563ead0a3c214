package dev.ferrule.inline;

import dev.ferrule.harness.Project;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;

/**
 * A native's receiver or parameter, which is filled anew for each call.
 *
 * @param lanes the numbers that it is made of
 * @param holder the object that is passed; null for a primitive
 * @param memory the bytes behind a pointer or buffer; empty for anything else
 */
record Operand(List<Scalar> lanes, Object holder, ByteBuffer memory) {
    private static final ByteBuffer NONE = ByteBuffer.allocate(0);
    private static final Map<Class<?>, Scalar> PRIMITIVES = Map.of(byte.class, Scalar.BYTE, short.class, Scalar.SHORT,
            int.class, Scalar.INT, long.class, Scalar.LONG, float.class, Scalar.FLOAT, double.class, Scalar.DOUBLE);

    static Operand of(Class<?> type) throws ReflectiveOperationException {
        if (type.isPrimitive()) {
            return new Operand(List.of(PRIMITIVES.get(type)), null, NONE);
        } else if (type == int[].class) {
            return new Operand(List.of(Scalar.INT), new int[1], NONE);
        } else if (type == IntBuffer.class) {
            ByteBuffer memory = ByteBuffer.allocateDirect(Integer.BYTES).order(ByteOrder.nativeOrder());
            return new Operand(List.of(Scalar.INT), memory.asIntBuffer(), memory);
        } else if (type == Pointer.class) {
            return new Operand(List.of(), new DeviceAddress(), NONE);
        }
        Pointer struct = type == IntPointer.class ? new IntPointer(1L) : (Pointer) type.getConstructor().newInstance();
        Scalar lane = laneOf(type.getSimpleName());
        return new Operand(Collections.nCopies(struct.sizeof() / lane.bytes(), lane), struct, struct.asByteBuffer());
    }

    /** Takes its lanes from {@code input}, starting at {@code first}, and returns what to pass. */
    Object fill(long[] input, int first) {
        if (holder == null) {
            return lanes.get(0).box(input[first]);
        } else if (holder instanceof int[] array) {
            array[0] = (int) input[first];
            return array;
        }
        for (int i = 0; i < lanes.size(); i++) {
            lanes.get(i).put(memory, i, input[first + i]);
        }
        return holder;
    }

    /** Reports what it holds after a call. */
    void observe(LongConsumer observer) {
        if (holder instanceof int[] array) {
            observer.accept(array[0]);
        }
        observe(memory, memory.capacity(), observer);
    }

    static void observe(ByteBuffer memory, int size, LongConsumer observer) {
        for (int i = 0; i < size; i++) {
            observer.accept(memory.get(i) & 0xff);
        }
    }

    private static Scalar laneOf(String struct) {
        return switch (struct) {
            case "float2", "SecondsFloat" -> Scalar.FLOAT;
            case "double2", "SecondsDouble" -> Scalar.DOUBLE;
            case "Hours", "Minutes" -> Project.WINDOWS ? Scalar.INT : Scalar.LONG;
            case "dim3", "uint3", "IntPointer" -> Scalar.INT;
            default -> struct.contains("half") ? Scalar.HALF : struct.contains("bfloat") ? Scalar.BFLOAT : Scalar.LONG;
        };
    }

    /** The same address in every JVM, which nothing reads. */
    private static final class DeviceAddress extends Pointer {
        DeviceAddress() {
            address = 0x7654_3210_0000L;
            position = 5;
        }
    }
}
