package dev.ferrule.windows;

import static dev.ferrule.harness.Expect.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnlyOn;
import dev.ferrule.harness.Outcome;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.global.curand;
import org.bytedeco.cuda.global.nvrtc;
import org.bytedeco.cuda.nvrtc._nvrtcProgram;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** CUDA is found where Windows users install it. */
@OnlyOn.Windows
@Isolated("one test installs a driver that every JVM would find")
class WindowsFindingTest {
    private static final String CUDART = StandIn.soname("cudart");
    private static final String DRIVER = StandIn.soname("cuda");
    private static final String MAJOR = Project.LINE.split("\\.")[0];

    @Test
    void eachPlaceComesBeforeTheNext() throws IOException {
        List<List<String>> places = List.of(
                List.of("CUDA_PATH_V" + MAJOR + "_0", "bin"),
                List.of("CUDA_PATH", "bin/x64"),
                List.of("CUDA_HOME", "bin"),
                List.of("CUDA_PATH_V" + Project.LINE.replace('.', '_'), "bin/x64"),
                List.of("CONDA_PREFIX", "Library/bin"),
                List.of("VIRTUAL_ENV", "Lib/site-packages/nvidia/cu13/bin/x86_64"));
        Jvm jvm = withDriver();
        int mark = 0;
        for (List<String> place : places) {
            jvm.env(place.get(0), Project.spell(install(place.get(1), ++mark)));
            assertEquals(mark, boundMark(jvm), place.get(0));
        }
        assertEquals(++mark, boundMark(jvm.libraries(install("", mark))), "PATH");
        Path redist = install("org/bytedeco/cuda/" + Project.PLATFORM, ++mark);
        assertEquals(mark, boundMark(jvm.classPathLast(List.of(redist))), "the class path");
    }

    @Test
    void aPathMayHaveSpacesAndAnyLetters() throws IOException {
        // The shell makes the name, which this JVM's locale may be unable to spell.
        String script = "name=$(printf 'CUDA \\303\\251\\346\\227\\245'); mkdir \"$0/$name\";"
                + " mv \"$0/bin\" \"$0/$name/bin\"; CUDA_PATH=\"Z:$0/$name\" exec \"$@\"";
        assertEquals(1, boundMark(withDriver().prefix("sh", "-c", script, install("bin", 1).toString())));
    }

    @Test
    void theDriverIsTakenFromSystem32() throws IOException {
        Path installed = Project.ROOT.resolve(".tools/wine/prefix/drive_c/windows/system32").resolve(DRIVER);
        Files.copy(StandIn.empty(DRIVER).resolve(DRIVER), installed);
        try {
            assertEquals(1, boundMark(Jvm.ferrule().libraries(install("", 1))));
        } finally {
            Files.delete(installed);
        }
    }

    @Test
    void theCurrentDirectoryIsNotSearchedAndAFailureSaysWhatWas() throws IOException {
        Jvm jvm = withDriver().directory(install("", 1)).env("WINEPATH", ".;" + Project.spell(StandIn.empty(DRIVER)));
        Outcome outcome = jvm.attempt(Mark.class.getName());
        assertNotEquals(0, outcome.status());
        assertMentions(outcome.err(), CUDART + " cannot be loaded", "CUDA_PATH: not set", "pip install nvidia-cuda");
    }

    @Test
    void aLibraryOfAnotherCudaIsPassedOver() {
        String name = StandIn.soname("curand");
        Path other = StandIn.compile("other_cuda.c", name, "-DCUDA=" + (MAJOR.equals("12") ? 13 : 12));
        Jvm.ferrule().libraries(other).wheels().run(() -> assertEquals(0, curand.curandGetVersion(new int[1])));
    }

    /** NVRTC opens its built-ins by bare name, and their folder is on no path. */
    @Test
    void realWheelsCompileAKernel() throws IOException {
        Path root = Project.scratch("venv");
        Files.createSymbolicLink(Files.createDirectories(root.resolve("Lib/site-packages")).resolve("nvidia"),
                Project.WHEELS.resolveSibling("nvidia"));
        withDriver().env("VIRTUAL_ENV", Project.spell(root)).run(() -> {
            _nvrtcProgram program = new _nvrtcProgram();
            BytePointer source = new BytePointer("__global__ void f(float *x) { *x = sinf(*x); }");
            assertEquals(0, nvrtc.nvrtcCreateProgram(program, source, null, 0, (byte[]) null, null));
            assertEquals(0, nvrtc.nvrtcCompileProgram(program, 0, (PointerPointer<?>) null));
        });
    }

    @Test
    void theDoctorTestsEachDevice() throws IOException {
        Jvm jvm = Jvm.ferrule().libraries(StandIn.compile("doctor_driver.c", DRIVER), install("", 13_000));
        assertMentions(jvm.attempt("dev.ferrule.Doctor").succeeded().out(), "on windows-x86_64", "Natives: Ferrule's",
                CUDART, "Stand-in 1", "CUDA is usable.");
    }

    private static Jvm withDriver() {
        return Jvm.ferrule().libraries(StandIn.empty(DRIVER));
    }

    /** A new installation that has in {@code folder} a runtime whose version is {@code mark}. */
    private static Path install(String folder, int mark) throws IOException {
        Path root = Project.scratch("cuda");
        Files.copy(StandIn.compile("marked_cudart.c", CUDART, "-DMARK=" + mark).resolve(CUDART),
                Files.createDirectories(root.resolve(folder)).resolve(CUDART));
        return root;
    }

    private static int boundMark(Jvm jvm) {
        return Integer.parseInt(jvm.run(Mark.class).out());
    }

    /** Prints the version of the runtime that is bound. */
    static final class Mark {
        private Mark() {
        }

        public static void main(String[] args) {
            // Any pointer loads Ferrule, before JavaCPP can search for the runtime itself.
            new Pointer().close();
            int[] version = {0};
            cudart.cudaRuntimeGetVersion(version);
            System.out.print(version[0]);
        }
    }
}
