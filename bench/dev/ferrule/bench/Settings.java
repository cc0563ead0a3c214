package dev.ferrule.bench;

import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** The {@code bench.*} system properties, which {@code bench/README.md} describes. */
final class Settings {
    private static final String LINE = System.getProperty("cuda.line", "13.3");

    final Pattern rows = Pattern.compile(text("rows", ""));
    final Set<Suite> suites = choice(Suite.class, "suite", rows.pattern().isEmpty() ? "default" : "all");
    final Set<Contender> contenders = choice(Contender.class, "natives", "all");
    final boolean quick = Boolean.parseBoolean(text("quick", "false"));
    final boolean print = Boolean.parseBoolean(text("print", "false"));
    final int rounds = Integer.parseInt(text("rounds", "1"));
    final double seconds = Double.parseDouble(text("seconds", "0"));
    final List<String> flags = Arrays.stream(text("flags", "").split(" ")).filter(flag -> !flag.isEmpty()).toList();

    final Path jdk = path("jdk", System.getProperty("java.home"));
    final Path sources = path("sources", "bench");
    final Path work = path("work", "target/bench");
    final Path cuda = path("cuda", ".cuda/" + LINE + "/lib");
    final Path ferrule = path("ferrule", "target/ferrule-cuda.jar");
    final String upstream = path("upstream", "target/upstream/" + LINE) + File.separator + "*";

    private static String text(String name, String fallback) {
        String value = System.getProperty("bench." + name, "");
        return value.isEmpty() ? fallback : value;
    }

    private static Path path(String name, String fallback) {
        return Path.of(text(name, fallback)).toAbsolutePath();
    }

    private static <E extends Enum<E>> Set<E> choice(Class<E> type, String name, String fallback) {
        Set<E> chosen = EnumSet.noneOf(type);
        for (String word : text(name, fallback).toUpperCase(Locale.ROOT).split(",")) {
            List<E> meant = Arrays.stream(type.getEnumConstants())
                    .filter(one -> word.equals(one.name()) || word.equals("ALL")
                            || word.equals("DEFAULT") && !one.equals(Suite.WIDE))
                    .toList();
            if (meant.isEmpty()) {
                throw new IllegalArgumentException("bench." + name + " takes default, all or some of "
                        + EnumSet.allOf(type).toString().toLowerCase(Locale.ROOT) + ", not " + word);
            }
            chosen.addAll(meant);
        }
        return chosen;
    }
}
