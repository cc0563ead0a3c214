package dev.ferrule.inline;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.bytedeco.javacpp.annotation.MemberGetter;

/** The natives that are pure functions of their operands and that no library exports. */
enum Family {
    /** Line 12.9 has 434; CUDA 13 adds six aligned vectors. */
    FUNCTIONS(434, "org.bytedeco.cuda.global.", "cudart") {
        @Override
        boolean has(Method method) {
            String name = method.getName();
            return !method.isAnnotationPresent(MemberGetter.class)
                    && (!name.startsWith("cu") || name.matches("cuC(real|imag|onj|add|sub|mul|div|abs|fma)f?")
                            || name.startsWith("cuComplex"));
        }
    },
    METHODS(60, "org.bytedeco.cuda.cudart.", "dim3", "__half", "__half2", "__nv_bfloat16", "__nv_bfloat162") {
        @Override
        boolean has(Method method) {
            return !method.getName().matches("allocateArray|[xyz]");
        }
    },
    /** All 210 but the three that tell the time. */
    CHRONO(207, "org.bytedeco.javacpp.chrono.", "Hours", "Minutes", "Seconds", "Milliseconds", "Microseconds",
            "Nanoseconds", "SecondsFloat", "SecondsDouble", "SteadyClock", "SteadyDuration", "SteadyTime",
            "SystemClock", "SystemDuration", "SystemTime", "HighResolutionClock", "HighResolutionDuration",
            "HighResolutionTime") {
        @Override
        boolean has(Method method) {
            return !method.getName().equals("now");
        }
    };

    private final int fewest;
    private final String prefix;
    private final String[] classes;

    Family(int fewest, String prefix, String... classes) {
        this.fewest = fewest;
        this.prefix = prefix;
        this.classes = classes;
    }

    abstract boolean has(Method method);

    /** How many natives it has on the line with the fewest. */
    int fewest() {
        return fewest;
    }

    /** Its natives, by names such as {@code Hours.modPut(int)}. */
    SortedMap<String, Method> natives() throws ClassNotFoundException {
        SortedMap<String, Method> natives = new TreeMap<>();
        for (String name : classes) {
            for (Method method : Class.forName(prefix + name).getDeclaredMethods()) {
                if (Modifier.isNative(method.getModifiers()) && has(method)) {
                    natives.put(Stream.of(method.getParameterTypes()).map(Class::getSimpleName)
                            .collect(Collectors.joining(", ", name + "." + method.getName() + "(", ")")), method);
                }
            }
        }
        return natives;
    }
}
