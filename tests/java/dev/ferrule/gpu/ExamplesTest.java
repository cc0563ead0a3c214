package dev.ferrule.gpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import dev.ferrule.examples.Blas;
import dev.ferrule.examples.Compression;
import dev.ferrule.examples.Jpeg;
import dev.ferrule.examples.Kernel;
import dev.ferrule.examples.Tour;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** The tour and each example's {@code main}, by what they print. */
class ExamplesTest extends OnGpu {
    @Test
    void tourSkipsNothing() throws Throwable {
        List.of(Library.CUBLAS, Library.NVCOMP, Library.NVJPEG, Library.NVRTC).forEach(Library::assumeInstalled);

        assertLinesMatch(List.of(
                ">>>>", ".*cudaMemcpy3D: \\[1.0, 2.0, .*, 12.0]",
                ">>>>", ".*texture object: \\[7.0, 8.0, .*, 12.0]",
                ">>>>", ".*integers: \\d+ bytes, restored: true",
                ">>>>", ".*Java heard: .*cublasSdot_v2.*",
                ">>>>", ".*cublasSdot_v2: 650.0",
                ">>>>", ".*allocators: 4096 pixels from \\d+ bytes, in [1-9]\\d* blocks from Java",
                ">>>>", ".*cuLaunchKernel: \\[3.0, 6.0, .*, 36.0]",
                ">>>>", "Every step ran."), printedBy(() -> Tour.main(new String[0])));
    }

    @Test
    void kernel() throws Throwable {
        Library.NVRTC.assumeInstalled();

        assertEquals(List.of("[12.0, 24.0, 36.0]"), printedBy(() -> Kernel.main(new String[0])));
    }

    @Test
    void blas() throws Throwable {
        Library.CUBLAS.assumeInstalled();

        assertEquals(List.of("[23.0, 34.0, 31.0, 46.0]"), printedBy(() -> Blas.main(new String[0])));
    }

    @Test
    void jpeg(@TempDir Path folder) throws Throwable {
        Library.NVJPEG.assumeInstalled();
        byte[] grey = new byte[32 * 16 * 3];
        Arrays.fill(grey, (byte) 0x80);
        Path file = Files.write(folder.resolve("grey.jpg"), new Jpeg(scope).encode(grey, 32, 16));

        assertEquals(List.of("512 pixels, the first #808080"),
                printedBy(() -> Jpeg.main(new String[] {file.toString()})));
    }

    @Test
    void compression() throws Throwable {
        Library.NVCOMP.assumeInstalled();

        assertLinesMatch(List.of("40000 bytes became \\d+, restored: true", "20000 bytes became \\d+, restored: true"),
                printedBy(() -> Compression.main(new String[0])));
    }

    private static List<String> printedBy(Executable program) throws Throwable {
        PrintStream usual = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
        try {
            program.execute();
        } finally {
            System.setOut(usual);
        }
        return printed.toString(StandardCharsets.UTF_8).lines().toList();
    }
}
