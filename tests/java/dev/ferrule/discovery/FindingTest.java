package dev.ferrule.discovery;

import static dev.ferrule.discovery.Installs.CUDART;
import static dev.ferrule.discovery.Installs.PACKAGES;
import static dev.ferrule.discovery.Installs.markedRuntime;
import static dev.ferrule.discovery.Installs.withRuntime;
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
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudart.dim3;
import org.bytedeco.cuda.cudnn.cudnnTensorStruct;
import org.bytedeco.cuda.global.cudnn;
import org.bytedeco.cuda.global.cufft;
import org.bytedeco.cuda.global.cupti;
import org.bytedeco.cuda.global.cusolver;
import org.bytedeco.cuda.global.nvrtc;
import org.bytedeco.cuda.nvrtc._nvrtcProgram;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.PointerPointer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way in which NVIDIA's libraries are found, and which goes first. */
@Tag("ci")
@OnlyOn.Linux
class FindingTest {
    @ParameterizedTest
    @CsvSource({
        "VIRTUAL_ENV, lib/python3.12/site-packages/nvidia/cu13/lib", "CONDA_PREFIX, lib",
        "CONDA_PREFIX, lib/python3.12/site-packages/nvidia/cuda_runtime/lib"})
    void aVariableLeadsToTheRuntime(String variable, String folder) throws IOException {
        assertBinds(1, jvm().env(variable, withRuntime(folder, 1).toString()));
    }

    @ParameterizedTest
    @CsvSource({"CUDA_HOME", "CUDA_PATH"})
    void aToolkitServesWhenTheSystemHasNone(String variable) throws IOException {
        Installs.assumeNoCuda();
        assertBinds(1, jvm().env(variable, withRuntime("lib64", 1).toString()));
    }

    @Test
    void theLibraryPathGoesBeforeWheelsAndWheelsBeforeTheRest() throws IOException {
        Jvm jvm = jvm().env("CUDA_HOME", withRuntime("lib64", 1).toString());
        assertBinds(2, jvm.env("CONDA_PREFIX", withRuntime("lib", 2).toString()));
        assertBinds(3, jvm.env("VIRTUAL_ENV", withRuntime(PACKAGES + "/cu13/lib", 3).toString()));
        assertBinds(4, jvm.libraries(withRuntime("", 4)));
    }

    /** A program that starts with the class {@code cudart} has JavaCPP preload the runtime before Ferrule runs. */
    @Test
    void wheelsGoBeforeTheToolkitThatJavaCppWouldPreload() throws IOException {
        Jvm jvm = jvm().property("org.bytedeco.javacpp.platform.linkpath", withRuntime("", 1).toString());
        jvm.env("VIRTUAL_ENV", withRuntime(PACKAGES + "/cu13/lib", 2).toString());
        assertEquals("2", jvm.run(FindingTest::startWithAStruct).out());
    }

    @Test
    void javasLibraryPathStillServes() throws IOException {
        Installs.assumeNoCuda();
        Path folder = withRuntime("", 1);
        Files.createSymbolicLink(folder.resolve("libcudart.so"), Path.of(CUDART));
        assertAlwaysBinds(1, jvm().property("java.library.path", folder.toString()));
    }

    @Test
    void aRedistJarServes() throws IOException {
        Path jar = Installs.redistJar(CUDART, 1);
        Path conda = withRuntime("lib", 2);
        assertAlwaysBinds(1, jvm().classPathLast(List.of(jar)).env("CONDA_PREFIX", conda.toString()));
    }

    @Test
    void whatALibraryOfARedistJarOpensComesFromTheJarToo() throws IOException {
        List<String> sonames = Stream.of("cufft", "nvJitLink", "nvrtc", "nvrtc-builtins").map(StandIn::soname).toList();
        Path jar = Installs.redistJar(sonames.stream().map(soname -> markedRuntime(soname, 1)).toList());
        String jarName = jar.getFileName().toString();
        Jvm.ferrule().wheels().classPathLast(List.of(jar)).run(() -> {
            Loader.load(cufft.class);
            for (String soname : sonames) {
                assertEquals(List.of(true), mapped(soname).stream().map(it -> it.contains(jarName)).toList(), soname);
            }
        });
    }

    @Test
    void aLibraryInTheProcessIsUsedAndNotLoadedTwice() throws IOException {
        String first = markedRuntime(CUDART, 1).toString();
        assertEquals("1", jvm().libraries(withRuntime("", 2)).run(() -> {
            System.load(first);
            Mark.print();
            assertEquals(List.of(first), mapped("libcudart"));
        }).out());
    }

    @Test
    void aPreloadedLibraryInterposesUnlessItIsAnotherMajorVersion() throws IOException {
        Jvm jvm = jvm().libraries(withRuntime("", 1));
        assertBinds(2, jvm.env("LD_PRELOAD", markedRuntime("libspy.so", 2).toString()));
        assertBinds(1, jvm.env("LD_PRELOAD", markedRuntime("libcudart.so.11", 3).toString()));
    }

    @Test
    void theGlobalScopeGoesFirstAsItDoesForUpstream() throws IOException {
        // Upstream asks for the runtime's version of the symbol, which one without any version satisfies.
        Path folder = Project.scratch("global");
        String spy = folder.resolve("libspy.so").toString();
        String source = Project.ROOT.resolve("tests/native/marked_cudart.c").toString();
        Outcome.of(new ProcessBuilder("cc", "-shared", "-fPIC", "-DMARK=2", "-o", spy, source), Duration.ofMinutes(1))
                .succeeded();
        Path linker = StandIn.compile("empty.c", "liblinker.so", "-Wl,--no-as-needed", spy).resolve("liblinker.so");
        assertEquals("2", Jvm.assertSameOutput(jvm -> jvm.wheels().env("LD_PRELOAD", linker.toString()), Mark::print));
        assertEquals("2", Jvm.assertSameOutput(Jvm::wheels, () -> {
            Loader.loadGlobal(spy);
            Mark.print();
        }));
    }

    @Test
    void theCurrentDirectoryIsNotSearched() throws IOException {
        Path current = withRuntime("", 1);
        Files.copy(current.resolve(CUDART), Files.createDirectory(current.resolve("lib")).resolve(CUDART));
        Jvm jvm = jvm().directory(current).env("CONDA_PREFIX", "").env("CUDA_HOME", "")
                .env("LD_LIBRARY_PATH", ":" + StandIn.empty("libcuda.so.1"));
        assertNotEquals("1", jvm.attempt(Mark::print).out());
        assertBinds(2, jvm.env("CONDA_PREFIX", withRuntime("lib", 2).toString()));
    }

    @Test
    void realWheelsFindTheirOwnParts() throws IOException {
        jvm().option("-XX:+AllowUserSignalHandlers").env("VIRTUAL_ENV", Installs.virtualEnvironment().toString())
                .run(FindingTest::useLibrariesThatOpenOthers);
    }

    private static void useLibrariesThatOpenOthers() throws IOException {
        _nvrtcProgram program = new _nvrtcProgram();
        PointerPointer<?> none = null;
        BytePointer source = new BytePointer("__global__ void f() {}");
        assertEquals(0, nvrtc.nvrtcCreateProgram(program, source, null, 0, none, none));
        assertEquals(0, nvrtc.nvrtcCompileProgram(program, 0, none));
        assertEquals(0, cudnn.cudnnCreateTensorDescriptor(new cudnnTensorStruct()));
        assertEquals(0, cusolver.cusolverGetVersion(new int[1]));
        Loader.load(cupti.class);
        for (String part : List.of("libnvperf_host", "libnvrtc-builtins", "libcudnn_ops", "libnvJitLink",
                "libcublasLt")) {
            assertEquals(1, mapped(part).size(), part);
        }
    }

    static List<String> mapped(String library) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream().filter(line -> line.contains(library))
                .map(line -> line.substring(line.indexOf('/'))).distinct().toList();
    }

    private static Jvm jvm() {
        return Jvm.ferrule().libraries(StandIn.empty("libcuda.so.1"));
    }

    private static void startWithAStruct() {
        new dim3().close();
        Mark.print();
    }

    /** Whether Ferrule is loaded before JavaCPP looks for the runtime, or after. */
    private static void assertAlwaysBinds(int mark, Jvm jvm) {
        assertBinds(mark, jvm);
        assertEquals(String.valueOf(mark), jvm.run(FindingTest::startWithAStruct).out());
    }

    private static void assertBinds(int mark, Jvm jvm) {
        assertEquals(String.valueOf(mark), jvm.run(Mark::print).out());
    }
}
