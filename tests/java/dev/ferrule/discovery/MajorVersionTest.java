package dev.ferrule.discovery;

import static dev.ferrule.discovery.Installs.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnlyOn;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.StandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudnn.cudnnTensorStruct;
import org.bytedeco.cuda.global.cudnn;
import org.bytedeco.cuda.global.curand;
import org.bytedeco.javacpp.Loader;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Libraries that have the same soname in CUDA 12 and CUDA 13. */
@OnlyOn.Linux
class MajorVersionTest {
    private static final int OTHER = Project.LINE.startsWith("12.") ? 13 : 12;
    private static final List<String> MODULES = Stream.of("curand", "cusparse", "cufile", "cudnn", "nccl", "nvcomp")
            .filter(StandIn.sonames()::containsKey).toList();

    private static Path other;

    @BeforeAll
    static void installTheOtherCuda() {
        other = Project.scratch("other");
        String source = Project.ROOT.resolve("tests/native/other_cuda.c").toString();
        for (String module : MODULES) {
            StandIn.link(other, StandIn.soname(module), List.of("-DCUDA=" + OTHER, source));
        }
        // Like the real ones, these cannot be unloaded.
        for (String part : List.of("cudnn_graph", "cudnn_ops")) {
            StandIn.link(other, StandIn.soname(part), List.of("-DCUDA=" + OTHER, source, "-Wl,-z,nodelete"));
        }
    }

    @Test
    void thoseOfTheOtherArePassedOver() throws IOException {
        String folder = other.toString();
        jvm().env("VIRTUAL_ENV", Installs.virtualEnvironment().toString()).run(() -> {
            for (String module : MODULES) {
                Class.forName("org.bytedeco.cuda.global." + module);
            }
            assertEquals(0, cudnn.cudnnCreateTensorDescriptor(new cudnnTensorStruct()));
            assertEquals(List.of(), FindingTest.mapped(folder));
        });
    }

    @Test
    void oneInTheGlobalScopeGetsNoCalls() throws IOException {
        String file = other.resolve(StandIn.soname("curand")).toString();
        jvm().env("VIRTUAL_ENV", Installs.virtualEnvironment().toString()).run(() -> {
            Loader.loadGlobal(file);
            int[] minor = {0};
            curand.curandGetProperty(1, minor);
            assertEquals(OTHER == 12 ? 4 : 3, minor[0]);
        });
    }

    @Test
    void withNoOtherTheErrorSaysSo() throws IOException {
        Installs.assumeNoCuda();
        String error = jvm().libraries(Installs.withRuntime("", 1)).run(() -> assertThrows(UnsatisfiedLinkError.class,
                () -> Loader.load(curand.class)).printStackTrace(System.out)).out();
        assertSays(error, StandIn.soname("curand") + " is for CUDA " + OTHER, "pip install nvidia-curand");
    }

    private static Jvm jvm() {
        return Jvm.ferrule().libraries(other, StandIn.empty("libcuda.so.1"));
    }
}
