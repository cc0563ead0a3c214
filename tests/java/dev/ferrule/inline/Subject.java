package dev.ferrule.inline;

import dev.ferrule.harness.Project;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudart.double2;
import org.bytedeco.cuda.cudart.float2;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;

/** One native, called by reflection on operands of its own. */
final class Subject {
    private static final BytePointer RESULT = new BytePointer(32L);
    private static final ByteBuffer RESULT_BYTES = RESULT.asByteBuffer();

    private final Executable executable;
    /** 1 if the first operand is the receiver, and otherwise 0. */
    private final int receivers;
    private final List<Operand> operands = new ArrayList<>();
    private final List<Scalar> lanes;

    Subject(Method method) throws ReflectiveOperationException {
        boolean allocates = method.getName().equals("allocate");
        executable = allocates ? method.getDeclaringClass().getConstructor(method.getParameterTypes()) : method;
        executable.setAccessible(true);
        receivers = allocates || Modifier.isStatic(method.getModifiers()) ? 0 : 1;
        if (receivers == 1) {
            operands.add(Operand.of(method.getDeclaringClass()));
        }
        for (Class<?> type : method.getParameterTypes()) {
            operands.add(Operand.of(type));
        }
        lanes = operands.stream().flatMap(operand -> operand.lanes().stream()).toList();
    }

    Stream<long[]> inputs() {
        // The receiver of put is only written, and the int of a postfix operator is only a mark.
        int first = executable.getName().equals("put") ? operands.get(0).lanes().size() : 0;
        int read = executable.getName().endsWith("crement") ? operands.get(0).lanes().size() : lanes.size() - first;
        Inputs inputs = new Inputs(lanes);
        return (read == 1 && lanes.get(first).bytes() == Short.BYTES ? inputs.exhausting(first) : inputs.sampling())
                .filter(input -> !killsUpstream(input) && !(Project.WINDOWS && isTwoNanDurations(input)));
    }

    /** Calls it, and reports the result and then what each operand holds. */
    void call(long[] input, LongConsumer observer) throws ReflectiveOperationException {
        Object[] passed = fill(input);
        Object result = invoke(passed);
        if (result instanceof Pointer pointer) {
            observe(pointer, passed, observer);
        } else {
            observer.accept(bits(result));
        }
        for (Operand operand : operands) {
            operand.observe(observer);
        }
    }

    /** What it throws when each struct parameter in turn is null. */
    List<String> refusals() throws ReflectiveOperationException {
        List<String> thrown = new ArrayList<>();
        for (int i = receivers; i < operands.size(); i++) {
            Object[] passed = fill(new long[lanes.size()]);
            if (passed[i] instanceof Pointer) {
                passed[i] = null;
                try {
                    invoke(passed);
                    thrown.add("nothing");
                } catch (InvocationTargetException e) {
                    thrown.add(e.getCause().getClass().getSimpleName());
                }
            }
        }
        return thrown;
    }

    private Object[] fill(long[] input) {
        Object[] passed = new Object[operands.size()];
        for (int i = 0, lane = 0; i < passed.length; lane += operands.get(i++).lanes().size()) {
            passed[i] = operands.get(i).fill(input, lane);
        }
        return passed;
    }

    private Object invoke(Object[] passed) throws ReflectiveOperationException {
        Object[] arguments = Arrays.copyOfRange(passed, receivers, passed.length);
        return executable instanceof Constructor<?> constructor ? constructor.newInstance(arguments)
                : ((Method) executable).invoke(receivers == 1 ? passed[0] : null, arguments);
    }

    /** Reports whether a result is an operand, a view of one or owned, then its fields and its bytes. */
    private void observe(Pointer result, Object[] passed, LongConsumer observer) {
        boolean isOperand = false;
        for (Object operand : passed) {
            isOperand |= operand == result;
            observer.accept(operand == result ? 2 : operand instanceof Pointer p && p.address() == result.address()
                    ? 1 : 0);
        }
        observer.accept(result.referenceCount());
        observer.accept(result.position());
        observer.accept(result.limit());
        observer.accept(result.capacity());
        int size = result.sizeof();
        Pointer.memcpy(RESULT, result, size);
        boolean isExact = !Project.WINDOWS || !executable.getName().matches("cuC(add|mul|div|fma)f?|make_u?long4_32a");
        Operand.observe(RESULT_BYTES, isExact ? size : clearUnspecified(result), observer);
        if (!isOperand) {
            result.close();
        }
    }

    /**
     * Clears from the copy of a result what C leaves open and Microsoft's compiler does in its own way: which of two
     * NaNs comes out of complex arithmetic, and padding. Returns the bytes that count.
     */
    private static int clearUnspecified(Pointer result) {
        for (int part = 0; part < 2; part++) {
            if (result instanceof float2 && Float.isNaN(RESULT.getFloat(part * Float.BYTES))) {
                RESULT.putFloat(part * Float.BYTES, Float.NaN);
            } else if (result instanceof double2 && Double.isNaN(RESULT.getDouble(part * Double.BYTES))) {
                RESULT.putDouble(part * Double.BYTES, Double.NaN);
            }
        }
        return result.getClass().getName().endsWith("long4_32a") ? 4 * Integer.BYTES : result.sizeof();
    }

    private static long bits(Object primitive) {
        if (primitive instanceof Float value) {
            return Float.floatToRawIntBits(value);
        } else if (primitive instanceof Double value) {
            return Double.doubleToRawLongBits(value);
        }
        return primitive instanceof Boolean value ? value ? 1 : 0 : ((Number) primitive).longValue();
    }

    /** C++ leaves open which of the two comes out, and Microsoft's compiler may pick the other. */
    private boolean isTwoNanDurations(long[] input) {
        IntPredicate isNan = lane -> Double.isNaN(((Number) lanes.get(lane).box(input[lane])).doubleValue());
        return executable.getDeclaringClass().getPackageName().endsWith("chrono") && input.length == 2
                && isNan.test(0) && isNan.test(1);
    }

    /** The divisions that trap. {@link ChronoTest} has them. */
    private boolean killsUpstream(long[] input) {
        if (!executable.getName().equals("modPut")) {
            return false;
        }
        long divisor = ((Number) lanes.get(1).box(input[1])).longValue();
        long mostNegative = 1L << Byte.SIZE * lanes.get(0).bytes() - 1;
        return divisor == 0 || divisor == -1 && input[0] == mostNegative;
    }
}
