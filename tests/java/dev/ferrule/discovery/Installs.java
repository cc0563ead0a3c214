package dev.ferrule.discovery;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;

/** Installations of CUDA, real and pretended. */
final class Installs {
    static final String CUDART = StandIn.soname("cudart");
    static final String DRIVER = StandIn.soname("cuda");
    /** The variable that lists folders for the loader to search. */
    static final String LIBRARY_PATH = Project.WINDOWS ? "PATH" : "LD_LIBRARY_PATH";
    /** Where pip puts NVIDIA's wheels, inside a Python environment. */
    static final String PACKAGES = (Project.WINDOWS ? "Lib" : "lib/python3.12") + "/site-packages/nvidia";

    private Installs() {
    }

    /** A virtual environment with NVIDIA's real wheels. */
    static Path virtualEnvironment() throws IOException {
        Path root = Project.scratch("venv");
        Files.createDirectories(root.resolve(PACKAGES).getParent());
        Files.createSymbolicLink(root.resolve(PACKAGES), Project.WHEELS.resolveSibling("nvidia"));
        return root;
    }

    /** A runtime built as {@code soname}, whose version is {@code mark}. */
    static Path markedRuntime(String soname, int mark) {
        return StandIn.compile("marked_cudart.c", soname, "-DMARK=" + mark).resolve(soname);
    }

    /** A new installation that has a marked runtime in {@code folder}. */
    static Path withRuntime(String folder, int mark) throws IOException {
        Path root = Project.scratch("cuda");
        Files.copy(markedRuntime(CUDART, mark), Files.createDirectories(root.resolve(folder)).resolve(CUDART));
        return root;
    }

    /** A redist jar that has a marked runtime under the name {@code soname}. */
    static Path redistJar(String soname, int mark) throws IOException {
        return redistJar(List.of(markedRuntime(soname, mark)));
    }

    /** A redist jar that has these files. */
    static Path redistJar(List<Path> libraries) throws IOException {
        Path contents = Project.scratch("redist");
        Path folder = Files.createDirectories(contents.resolve("org/bytedeco/cuda/" + Project.PLATFORM));
        for (Path library : libraries) {
            Files.copy(library, folder.resolve(library.getFileName()));
        }
        Path jar = contents.resolve(contents.getFileName() + ".jar");
        ToolProvider.findFirst("jar").orElseThrow()
                .run(System.out, System.err, "cf", jar.toString(), "-C", contents.toString(), "org");
        return jar;
    }

    /** Skips a test that needs the runtime and the driver to be absent, on a machine that has either. */
    static void assumeNoCuda() {
        String report = Jvm.ferrule().attempt("dev.ferrule.Doctor").out();
        assumeTrue(!report.contains("\nIn "), "this machine has NVIDIA's libraries of its own");
    }

    static void assertSays(String text, String... parts) {
        List.of(parts).forEach(part -> assertTrue(text.contains(part), () -> "no \"" + part + "\" in:\n" + text));
    }
}
