package dev.ferrule.harness;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Compiles C from {@code tests/native} into libraries that stand in for NVIDIA's. {@code test.cc} is the compiler. */
public final class StandIn {
    private static final Pattern PIN = Pattern.compile("(?m)^([\\w-]+) = \"([\\d.]+)\"");
    private static final Pattern DLL = Pattern.compile("(?m)^([\\w-]+) = \"(.+\\.dll)\"");
    private static final Map<List<String>, Path> BUILT = new ConcurrentHashMap<>();

    private StandIn() {
    }

    /** The soname that the line under test has for a library: {@code libcudart.so.13} for {@code cudart}. */
    public static String soname(String library) {
        return Objects.requireNonNull(sonames().get(library), library);
    }

    /** The sonames of the line under test, by library. */
    public static Map<String, String> sonames() {
        try {
            String pins = Files.readString(Project.ROOT.resolve("cuda").resolve(Project.LINE).resolve("line.toml"));
            if (Project.WINDOWS) {
                return DLL.matcher(pins).results().collect(Collectors.toMap(pin -> pin.group(1), pin -> pin.group(2)));
            }
            return PIN.matcher(pins).results()
                    .collect(Collectors.toMap(pin -> pin.group(1),
                            pin -> "lib" + pin.group(1) + ".so." + pin.group(2)));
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

    /** A new folder in which each of {@code names} is a link to one library, so that they share its state. */
    public static Path linksTo(String source, List<String> names, String... flags) {
        String file = Project.fileName("standin");
        Path library = compile(source, file, flags).resolve(file);
        Path folder = Project.scratch("links");
        try {
            for (String name : names) {
                Files.createLink(folder.resolve(name), library);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return folder;
    }

    /** Builds {@code folder/soname} from the compiler's {@code inputs}, and returns the folder. */
    public static Path link(Path folder, String soname, List<String> inputs) {
        ProcessBuilder build = new ProcessBuilder(Project.ROOT.resolve("tools/build-stand-in").toString(),
                folder.resolve(soname).toString());
        build.command().addAll(inputs);
        build.environment().put("CC", System.getProperty("test.cc", "cc"));
        Outcome.of(build, Duration.ofMinutes(2)).succeeded();
        return folder;
    }
}
