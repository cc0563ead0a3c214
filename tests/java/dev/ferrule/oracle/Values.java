package dev.ferrule.oracle;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FunctionPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;

/** Makes Java values of any type that a native takes, and writes them down. */
final class Values {
    /** The elements in each array and buffer. */
    static final int LENGTH = 6;

    private static final List<Element> ELEMENTS = List.of(
            new Element(boolean.class, 1, null, null, null),
            new Element(byte.class, 1, ByteBuffer.class, bytes -> bytes, array -> ByteBuffer.wrap((byte[]) array)),
            new Element(short.class, 2, ShortBuffer.class, ByteBuffer::asShortBuffer,
                    array -> ShortBuffer.wrap((short[]) array)),
            new Element(int.class, 4, IntBuffer.class, ByteBuffer::asIntBuffer, array -> IntBuffer.wrap((int[]) array)),
            new Element(long.class, 8, LongBuffer.class, ByteBuffer::asLongBuffer,
                    array -> LongBuffer.wrap((long[]) array)),
            new Element(float.class, 4, FloatBuffer.class, ByteBuffer::asFloatBuffer,
                    array -> FloatBuffer.wrap((float[]) array)),
            new Element(double.class, 8, DoubleBuffer.class, ByteBuffer::asDoubleBuffer,
                    array -> DoubleBuffer.wrap((double[]) array)));

    private Values() {
    }

    record Element(Class<?> type, int size, Class<?> buffer, Function<ByteBuffer, Buffer> view,
            Function<Object, Buffer> wrap) {
        static Element of(Class<?> container) {
            return ELEMENTS.stream().filter(element -> element.buffer == container
                    || element.type == container.getComponentType()).findFirst().orElseThrow();
        }

        Object array(Random random) {
            Object array = Array.newInstance(type, LENGTH);
            for (int i = 0; i < LENGTH; i++) {
                Array.set(array, i, primitive(type, random.nextLong()));
            }
            return array;
        }

        Buffer direct(ByteBuffer bytes) {
            return view.apply(bytes.order(ByteOrder.nativeOrder()));
        }
    }

    /** An integer type gets the top bits of a large {@code seed}, so that its sign is kept. */
    static Object primitive(Class<?> type, long seed) {
        int dropped = Math.abs(seed) < 128 ? 0 : 64;
        return switch (type.getName()) {
            case "boolean" -> (seed & 1) != 0;
            case "byte" -> (byte) (seed >> Math.max(0, dropped - 8));
            case "short" -> (short) (seed >> Math.max(0, dropped - 16));
            case "char" -> (char) (seed >> Math.max(0, dropped - 16));
            case "int" -> (int) (seed >> Math.max(0, dropped - 32));
            case "long" -> seed;
            case "float" -> (float) (seed % 100_000 / 7.0);
            default -> seed % 100_000 / 7.0;
        };
    }

    static byte[] noise(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    /** A callback with an entry point of its own. */
    static Pointer liveCallback(Class<?> type) {
        try {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            return (Pointer) constructor.newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The code address in a callback's box. */
    static long code(Pointer callback) {
        Pointer code = new PointerPointer<>(callback).get(0);
        return code == null ? 0 : code.address();
    }

    static String bytes(Pointer start, long length) {
        byte[] bytes = new byte[(int) length];
        ((BytePointer) Arena.wrap(BytePointer.class, start.address())).get(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    /** A pointer that owns its memory shows the contents, since the address differs from run to run. */
    static String show(Object value) {
        if (value instanceof Pointer pointer) {
            String target = "@" + Long.toHexString(pointer.address());
            if (pointer instanceof FunctionPointer && !pointer.isNull()) {
                target = "->" + Long.toHexString(code(pointer));
            } else if (pointer.referenceCount() >= 0) {
                target = "=" + bytes(pointer, pointer.capacity() * pointer.sizeof());
            }
            return pointer.getClass().getSimpleName() + target + (pointer.referenceCount() >= 0 ? " owned" : "")
                    + "[" + pointer.position() + "," + pointer.limit() + "," + pointer.capacity() + "]";
        } else if (value instanceof Float number) {
            return Integer.toHexString(Float.floatToRawIntBits(number)) + "f";
        } else if (value instanceof Double number) {
            return Long.toHexString(Double.doubleToRawLongBits(number)) + "d";
        } else if (value != null && value.getClass().isArray()) {
            StringBuilder text = new StringBuilder("{");
            for (int i = 0; i < Array.getLength(value); i++) {
                text.append(i == 0 ? "" : " ").append(show(Array.get(value, i)));
            }
            return text.append('}').toString();
        }
        return String.valueOf(value);
    }
}
