package dev.ferrule.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Where the build puts things. Tests run in the checkout's top folder. */
public final class Project {
    public static final Path ROOT = Path.of("").toAbsolutePath();
    public static final Path TARGET = ROOT.resolve("target");
    /** The CUDA line under test. */
    public static final String LINE = System.getProperty("cuda.line", "13.3");
    /** The platform under test. For Windows, JUnit runs on this machine and each {@link Jvm} under Wine. */
    public static final String PLATFORM = System.getProperty("test.platform",
            System.getProperty("os.arch").equals("aarch64") ? "linux-arm64" : "linux-x86_64");
    public static final boolean WINDOWS = PLATFORM.startsWith("windows");
    /**
     * False on CUDA 13 for Windows. There NVIDIA's runtime does nothing without a real driver, and upstream's natives
     * have it linked in: they take no stand-in, and load with no CUDA.
     */
    public static final boolean HAS_PLAIN_RUNTIME = !WINDOWS || LINE.startsWith("12.");
    /** Links to every library of NVIDIA's wheels. */
    public static final Path WHEELS = ROOT.resolve(System.getProperty("test.wheels", ".cuda/" + LINE + "/lib"));

    private Project() {
    }

    /** The value for the line under test. */
    public static <T> T forThisLine(Map<String, T> byLine) {
        return Objects.requireNonNull(byLine.get(LINE), "no value is stated for line " + LINE);
    }

    /** The value for the line and the system under test. */
    public static <T> T forThisLine(Map<String, T> onLinux, Map<String, T> onWindows) {
        return forThisLine(WINDOWS ? onWindows : onLinux);
    }

    /** The file name of a library with no version, such as {@code libferrule.so} or {@code ferrule.dll}. */
    public static String fileName(String library) {
        return WINDOWS ? library + ".dll" : "lib" + library + ".so";
    }

    /** A file of this machine, as a JVM under test names it. */
    public static String spell(Path file) {
        return WINDOWS ? "Z:" + separated(file.toAbsolutePath().toString()) : file.toString();
    }

    /** A part of a path, with the separators of a JVM under test. */
    public static String separated(String part) {
        return WINDOWS ? part.replace('/', '\\') : part;
    }

    /** Ferrule's jar. */
    public static Path jar() {
        return Path.of(System.getProperty("test.jar")).toAbsolutePath();
    }

    /** The bare {@code libferrule.so}, as cargo built it. */
    public static Path library() {
        String staged = "target/classes/dev/ferrule/" + PLATFORM + "/" + fileName("ferrule");
        return Path.of(System.getProperty("test.library", staged)).toAbsolutePath();
    }

    /** Upstream's two jars of natives. */
    public static List<Path> upstreamNatives() {
        try (Stream<Path> jars = Files.list(TARGET.resolve("upstream").resolve(LINE))) {
            return jars.filter(jar -> jar.toString().endsWith(PLATFORM + ".jar")).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A new, empty folder under {@code target}, left there to be looked at after a failure. */
    public static Path scratch(String prefix) {
        try {
            return Files.createTempDirectory(Files.createDirectories(TARGET.resolve("scratch")), prefix + "-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
