package dev.ferrule.oracle;

import dev.ferrule.harness.Presets;
import dev.ferrule.harness.Project;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bytedeco.javacpp.FunctionPointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.annotation.MemberGetter;

/** What upstream's class files say about their natives. Nothing here reads Ferrule's model. */
final class Natives {
    private static final ClassValue<Map<String, List<Method>>> BY_NAME = new ClassValue<>() {
        @Override
        protected Map<String, List<Method>> computeValue(Class<?> type) {
            return Stream.of(type.getDeclaredMethods()).filter(method -> Modifier.isNative(method.getModifiers()))
                    .collect(Collectors.groupingBy(Method::getName));
        }
    };

    private Natives() {
    }

    enum Kind {
        /** A static function, or a callback's {@code call}. */
        FUNCTION,
        CONSTANT,
        ALLOCATOR,
        ARRAY_ALLOCATOR,
        /** An accessor or a method of a struct. */
        MEMBER,
        /** A constructor, method or function of nvCOMP's C++ API, which a recorder cannot stand in for. */
        CXX;

        boolean allocates() {
            return this == ALLOCATOR || this == ARRAY_ALLOCATOR;
        }

        static Kind of(Method method) {
            Class<?> owner = method.getDeclaringClass();
            boolean cxxClass = owner.getName().matches(".*\\.nvcomp\\.\\w*(Manager|Base|Config|Exception)");
            if (cxxClass && !isGetter(method) && !isSetter(method)
                    || owner.getName().endsWith("SpecHeader") && method.getName().matches("[gs]et_.*")
                    || method.getName().matches("create_manager|get_compression_format")) {
                return CXX;
            } else if (Modifier.isStatic(method.getModifiers())) {
                return method.isAnnotationPresent(MemberGetter.class) ? CONSTANT : FUNCTION;
            } else if (Modifier.isPrivate(method.getModifiers())) {
                return method.getName().equals("allocateArray") ? ARRAY_ALLOCATOR : ALLOCATOR;
            }
            return FunctionPointer.class.isAssignableFrom(owner) ? FUNCTION : MEMBER;
        }
    }

    /** The classes with natives in the {@code org.bytedeco:cuda} jar, not initialised. */
    static List<Class<?>> cudaClasses() {
        return Presets.classesBeside(org.bytedeco.cuda.presets.cudart.class).stream()
                .filter(type -> !BY_NAME.get(type).isEmpty()).toList();
    }

    static Stream<Method> of(Class<?> type) {
        return BY_NAME.get(type).values().stream().flatMap(List::stream);
    }

    /** Whether upstream's native would call the driver or the runtime, where neither can be stood in for. */
    static boolean needsRealDriver(Method method) {
        return !Project.HAS_PLAIN_RUNTIME && Kind.of(method) == Kind.FUNCTION
                && label(method).matches("cudart\\._*cu(da)?[A-Z].*");
    }

    /** The natives of the method's class that have this name. */
    static List<Method> named(Method sibling, String name) {
        return BY_NAME.get(sibling.getDeclaringClass()).getOrDefault(name, List.of());
    }

    /** The overload that leaves out no default argument. */
    static Method longest(List<Method> overloads) {
        return overloads.stream().max(Comparator.comparing(Method::getParameterCount)).orElseThrow();
    }

    /** Such as {@code cudart.cudaMalloc(Pointer, long)}. */
    static String label(Method method) {
        return Stream.of(method.getParameterTypes()).map(Class::getSimpleName).collect(Collectors.joining(", ",
                method.getDeclaringClass().getSimpleName() + "." + method.getName() + "(", ")"));
    }

    static boolean isGetter(Method method) {
        return Modifier.isNative(method.getModifiers()) && (method.isAnnotationPresent(MemberGetter.class)
                || named(method, method.getName()).stream().anyMatch(other -> arePair(method, other)));
    }

    static boolean isSetter(Method method) {
        return named(method, method.getName()).stream().anyMatch(other -> arePair(other, method));
    }

    static int sizeof(Class<?> type) {
        return Loader.sizeof(type.asSubclass(Pointer.class));
    }

    private static boolean arePair(Method getter, Method setter) {
        int indices = getter.getParameterCount();
        return setter.getParameterCount() == indices + 1 && setter.getReturnType() == setter.getDeclaringClass()
                && setter.getParameterTypes()[indices] == getter.getReturnType();
    }
}
