package dev.ferrule.deployment;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.Outcome;
import dev.ferrule.harness.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.stream.Stream;
import org.bytedeco.cuda.global.cublas;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.nvcomp.CompressionConfig;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What can happen to JavaCPP's cache, and what its folder can be called. */
class CacheTest {
    private static final String CACHE = "org.bytedeco.javacpp.cachedir";

    @TempDir
    Path folder;

    @ParameterizedTest(name = "replaced: {0}")
    @ValueSource(booleans = {false, true})
    void itsFilesGoWhileTheProgramRuns(boolean replaced) {
        Jvm.ferrule().wheels().property(CACHE, folder.resolve("cache").toString()).run(() -> {
            Loader.load(cudart.class);
            Path core = Path.of(Loader.getLoadedLibraries().get("ferrule"));
            try (Stream<Path> files = Files.walk(Loader.getCacheDir().toPath())) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
            if (replaced) {
                Files.createDirectories(core.getParent());
                Files.writeString(core, "another version");
                Files.writeString(core.resolveSibling("libferrule_cxx.so"), "another version");
            }
            assertEquals("CUBLAS_STATUS_SUCCESS", cublas.cublasGetStatusName(0).getString());
            useTheBridge();
        });
    }

    @Test
    void pathsAreInTheCharsetOfTheLocale() {
        String locale = "en_US.ISO-8859-1";
        ProcessBuilder define =
                new ProcessBuilder("localedef", "-i", "en_US", "-f", "ISO-8859-1", folder.resolve(locale).toString());
        Outcome.of(define, Duration.ofMinutes(1)).succeeded();
        String root = folder.toString();
        String spy = StandIn.compile("marked_cudart.c", "libspy.so", "-DMARK=5").resolve("libspy.so").toString();
        String driver = StandIn.compile("driver.c", "libcuda.so.1").toString();
        Jvm jvm = Jvm.ferrule().libraries(Path.of(driver)).wheels().env("LOCPATH", root).env("LC_ALL", locale);
        try {
            jvm.option("-Dfile.encoding=ISO-8859-1").run(() -> {
                assertEquals(ISO_8859_1.name(), System.getProperty("sun.jnu.encoding"));
                Path named = Files.createDirectory(Path.of(root, "Zo\u00eb"));
                System.setProperty(CACHE, named.toString());
                useTheBridge();

                Loader.loadGlobal(Files.copy(Path.of(spy), named.resolve("libspy.so")).toString());
                int[] number = {0};
                cudart.cudaRuntimeGetVersion(number);
                assertEquals(5, number[0]);

                // The stand-in answers with the number of bytes that it was given.
                cudart.cuDeviceGetByPCIBusId(number, "Zo\u00eb");
                assertEquals(3, number[0]);
                cudart.cuDeviceGetByPCIBusId(number, "Zo\u00eb".repeat(100));
                assertEquals(300, number[0]);
                cudart.cuDeviceGetByPCIBusId(number, "\u00eb\u6838");
                assertEquals(5, number[0], "UTF-8, since Latin-1 lacks a character");
            });
        } finally {
            // This JVM's locale may have no way to spell the folder.
            Outcome.of(new ProcessBuilder("sh", "-c", "rm -r Zo*").directory(folder.toFile()), Duration.ofMinutes(1));
        }
    }

    private static void useTheBridge() throws IOException {
        new CompressionConfig(new CompressionConfig(Pointer.calloc(1, 1024)));
        assertTrue(Files.readString(Path.of("/proc/self/maps"), ISO_8859_1).contains("libferrule_cxx.so"));
    }
}
