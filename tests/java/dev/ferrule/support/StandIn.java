package dev.ferrule.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Compiles C from {@code tests/native} into libraries that stand in for NVIDIA's. {@code test.cc} is the compiler. */
public final class StandIn {
    private static final Map<List<String>, Path> BUILT = new ConcurrentHashMap<>();

    private StandIn() {
    }

    /** The soname that the line under test has for a library: {@code libcudart.so.13} for {@code cudart}. */
    public static String soname(String library) {
        try {
            String pins = Files.readString(Project.ROOT.resolve("lines").resolve(Project.LINE).resolve("line.toml"));
            Matcher version = Pattern.compile("(?ms)^\\[sonames].*^" + library + " = \"([\\d.]+)\"").matcher(pins);
            if (!version.find()) {
                throw new IllegalArgumentException("line " + Project.LINE + " has no library " + library);
            }
            return "lib" + library + ".so." + version.group(1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A folder that holds only {@code source}, compiled under {@code soname}. It is built once per test run. */
    public static Path compile(String source, String soname, String... flags) {
        List<String> inputs = new ArrayList<>(List.of(Project.ROOT.resolve("tests/native").resolve(source).toString()));
        inputs.addAll(List.of(flags));
        List<String> key = new ArrayList<>(inputs);
        key.add(soname);
        Path folder = Project.TARGET.resolve("stand-ins").resolve(soname + "-" + Integer.toHexString(key.hashCode()));
        return BUILT.computeIfAbsent(key, unused -> link(folder, soname, inputs));
    }

    /** A folder that holds a library with nothing in it. */
    public static Path empty(String soname) {
        return compile("empty.c", soname);
    }

    /** Builds {@code folder/soname} from the compiler's {@code inputs}, and returns the folder. */
    public static Path link(Path folder, String soname, List<String> inputs) {
        folder.toFile().mkdirs();
        List<String> command = new ArrayList<>(List.of(System.getProperty("test.cc", "cc").split(" ")));
        // Upstream asks for NVIDIA's symbols under a version that is named after the soname.
        command.addAll(List.of("-shared", "-fPIC", "-O1", "-Wall", "-Werror", "-pthread", "-Wl,--default-symver",
                "-Wl,-soname," + soname, "-o", folder.resolve(soname).toString()));
        command.addAll(inputs);
        Outcome.of(new ProcessBuilder(command), Duration.ofMinutes(2)).succeeded();
        return folder;
    }
}
