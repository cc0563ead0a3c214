package dev.ferrule.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.bytedeco.cuda.cudart.dim3;
import org.bytedeco.javacpp.BoolPointer;
import org.bytedeco.javacpp.BooleanPointer;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.CLongPointer;
import org.bytedeco.javacpp.CharPointer;
import org.bytedeco.javacpp.DoublePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.ShortPointer;
import org.bytedeco.javacpp.SizeTPointer;

/** Upstream's classes by kind, so that a test can cover a whole kind by reflection. */
public final class Presets {
    public static final List<Class<? extends Pointer>> TYPED_POINTERS = List.of(BytePointer.class, BoolPointer.class,
            BooleanPointer.class, ShortPointer.class, CharPointer.class, IntPointer.class, FloatPointer.class,
            LongPointer.class, DoublePointer.class, CLongPointer.class, SizeTPointer.class, PointerPointer.class);

    private Presets() {
    }

    /**
     * The classes in the jar that holds {@code sibling}, by name and not initialised. Build tools are left out, and
     * so are the two modules that Windows lacks.
     */
    public static List<Class<?>> classesBeside(Class<?> sibling) {
        File location = new File(URI.create(sibling.getProtectionDomain().getCodeSource().getLocation().toString()));
        try (ZipFile jar = new ZipFile(location)) {
            return jar.stream().map(ZipEntry::getName)
                    .filter(name -> name.matches("org/.*\\.class") && !name.contains("/tools/"))
                    .filter(name -> !(Project.WINDOWS && name.matches(".*/(cufile|nccl)\\b.*")))
                    .sorted().<Class<?>>map(Presets::load).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Every pointer class of every CUDA module, not initialised. */
    public static List<Class<? extends Pointer>> classes() {
        return classesBeside(dim3.class).stream().filter(Pointer.class::isAssignableFrom)
                .<Class<? extends Pointer>>map(type -> type.asSubclass(Pointer.class)).toList();
    }

    /** The classes that can be allocated as arrays: the typed pointers and the structs. */
    public static List<Class<? extends Pointer>> arrayClasses() {
        List<Class<? extends Pointer>> found = new ArrayList<>(TYPED_POINTERS);
        classes().stream().filter(type -> declares(type, "allocateArray")).forEach(found::add);
        assertEquals(Project.forThisLine(Map.of("13.3", 581, "13.1", 551, "12.9", 491, "12.6", 431),
                Map.of("13.3", 565, "13.1", 535, "12.9", 481, "12.6", 428)), found.size());
        return found;
    }

    /** The public instance natives that a class declares, in a stable order. */
    public static List<Method> instanceNatives(Class<?> type) {
        return Stream.of(type.getDeclaredMethods())
                .filter(method -> Modifier.isNative(method.getModifiers()) && Modifier.isPublic(method.getModifiers())
                        && !Modifier.isStatic(method.getModifiers()))
                .sorted(Comparator.comparing(Method::toString)).toList();
    }

    /** The method as our messages name it. */
    public static String nameOf(Method method) {
        Class<?> type = method.getDeclaringClass();
        return type.getName().substring(type.getPackageName().length() + 1) + "." + method.getName();
    }

    /** Harmless arguments: zeros, arrays of one element, casts of {@code pointer}, and otherwise nulls. */
    public static Object[] arguments(Method method, Pointer pointer) throws Throwable {
        Class<?>[] types = method.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            if (types[i].isPrimitive()) {
                arguments[i] = Array.get(Array.newInstance(types[i], 1), 0);
            } else if (types[i].isArray()) {
                arguments[i] = Array.newInstance(types[i].getComponentType(), 1);
            } else if (Pointer.class.isAssignableFrom(types[i])) {
                arguments[i] = cast(types[i].asSubclass(Pointer.class), pointer);
            }
        }
        return arguments;
    }

    /** {@code new T(count)}. */
    public static <P extends Pointer> P array(Class<P> type, long count) throws Throwable {
        return unwrapped(() -> type.getConstructor(long.class).newInstance(count));
    }

    /** {@code new T(pointer)}. */
    public static <P extends Pointer> P cast(Class<P> type, Pointer pointer) throws Throwable {
        return unwrapped(() -> type.getConstructor(Pointer.class).newInstance(pointer));
    }

    /** Calls the method, and throws what it throws. */
    public static Object call(Method method, Object receiver, Object... arguments) throws Throwable {
        return unwrapped(() -> method.invoke(receiver, arguments));
    }

    private static <T> T unwrapped(Callable<T> reflective) throws Throwable {
        try {
            return reflective.call();
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static boolean declares(Class<?> type, String name) {
        return Stream.of(type.getDeclaredMethods()).anyMatch(method -> method.getName().equals(name));
    }

    private static Class<?> load(String entry) {
        try {
            return Class.forName(entry.replace(".class", "").replace('/', '.'), false, Presets.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }
}
