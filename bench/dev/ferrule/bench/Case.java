package dev.ferrule.bench;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Threads;

/**
 * One line of a table: a benchmark with its thread count and its size.
 *
 * @param benchmark {@code Class.method}
 * @param size the value of the class's {@code size} parameter, or empty
 */
record Case(String benchmark, Row row, boolean allCores, String size) {
    /** The rows of a JMH class, grouped by goal. */
    static List<Case> in(Class<?> type) {
        List<String> sizes = Arrays.stream(type.getFields())
                .filter(field -> field.isAnnotationPresent(Param.class))
                .findAny()
                .map(field -> List.of(field.getAnnotation(Param.class).value()))
                .orElse(List.of(""));
        return Arrays.stream(type.getDeclaredMethods())
                .filter(method -> method.isAnnotationPresent(Row.class))
                .sorted(Comparator.comparing((Method method) -> method.getAnnotation(Row.class).goal())
                        .thenComparing(Method::getName))
                .flatMap(method -> of(method, sizes))
                .toList();
    }

    private static Stream<Case> of(Method method, List<String> sizes) {
        String name = method.getDeclaringClass().getSimpleName() + "." + method.getName();
        boolean allCores = method.isAnnotationPresent(Threads.class);
        return sizes.stream().map(size -> new Case(name, method.getAnnotation(Row.class), allCores, size));
    }

    /** The same benchmark on all cores if it ran on one, and the reverse. */
    Case otherThreading() {
        return new Case(benchmark, row, !allCores, size);
    }

    /** What {@code bench.rows} is matched against. */
    String id() {
        return benchmark + (size.isEmpty() ? "" : ":" + size) + (allCores ? ":all" : "");
    }

    String label() {
        return row.value() + (size.isEmpty() ? "" : ", " + bytes(Integer.parseInt(size)))
                + (allCores ? ", on every core at once" : "");
    }

    Set<Contender> contenders() {
        Set<Contender> all = row.goal().contenders();
        if (!row.reference().isEmpty()) {
            all.add(Contender.REFERENCE);
        }
        return all;
    }

    private static String bytes(int count) {
        return count >= 1 << 20 ? (count >> 20) + " MiB" : count >= 1 << 10 ? (count >> 10) + " KiB" : count + " B";
    }
}
