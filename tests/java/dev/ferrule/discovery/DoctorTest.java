package dev.ferrule.discovery;

import static dev.ferrule.discovery.Installs.CUDART;
import static dev.ferrule.discovery.Installs.DRIVER;
import static dev.ferrule.discovery.Installs.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.Ferrule;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.Outcome;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.bytedeco.javacpp.Loader;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("ci")
class DoctorTest {
    private static Path driver;

    @BeforeAll
    static void buildDriver() {
        driver = StandIn.linksTo("doctor_driver.c", List.of(DRIVER, "libcuda.so"));
    }

    @Test
    void aWorkingMachineFitsOneScreen() throws IOException {
        Jvm jvm = Jvm.ferrule().libraries(driver).env("VIRTUAL_ENV", Project.spell(Installs.virtualEnvironment()));
        Outcome outcome = examine(0, jvm);
        String report = outcome.out();
        assertSays(report, "Ferrule " + Project.LINE + "-", Loader.getVersion("org.bytedeco", "cuda"),
                "Java " + jvm.run(() -> System.out.print(System.getProperty("java.version"))).out(),
                "Natives: Ferrule's, from " + Project.spell(Project.jar()), Project.separated(Installs.PACKAGES),
                "Driver for CUDA 13.2", "Device 1: Stand-in 1, sm_90, 8192 MiB; test kernel passed",
                "From NVRTC: CUBIN passed; PTX passed", "CUDA is usable.");
        String version = Project.HAS_PLAIN_RUNTIME ? Project.LINE : "\\?";
        String runtime = " +" + version + (Project.WINDOWS ? " +\\w+.bin\\S*: " : " +\\w+/lib: ") + CUDART;
        assertTrue(report.lines().anyMatch(line -> line.matches(runtime)), report);
        assertFalse(report.contains("pip install"), report);
        assertTrue(report.lines().count() <= 40, report);
        assertEquals("", outcome.err());
    }

    @Test
    void withNothingInstalledItSaysWhatToInstall() {
        Installs.assumeNoCuda();
        assertSays(examine(1, Jvm.ferrule()).out(), DRIVER + " cannot be loaded", "install NVIDIA's driver",
                CUDART + " cannot be loaded", "pip install nvidia-cublas", "CUDA is not usable");
    }

    @Test
    void aDriverWithoutTheRuntimeIsNotUsable() {
        Installs.assumeNoCuda();
        assertSays(examine(1, Jvm.ferrule().libraries(driver)).out(),
                "test kernel passed", "not usable: " + CUDART + " cannot be loaded");
    }

    @Test
    void anEmptyDriverDoesNotCrashIt() throws IOException {
        Jvm jvm = Jvm.ferrule().libraries(Installs.withRuntime("", 13000), StandIn.empty(DRIVER));
        assertSays(examine(1, jvm).out(), DRIVER + " is a stub");
    }

    @ParameterizedTest
    @CsvSource({
        "no device, 1, the driver says CUDA_ERROR_NO_DEVICE", "old, 1, the driver is too old",
        "wrong, 1, test kernel gave wrong results",
        "first is full, 0, test kernel failed with CUDA_ERROR_OUT_OF_MEMORY"})
    void aFaultOfTheDriverIsNamed(String fault, int status, String words) throws IOException {
        Jvm jvm = Jvm.ferrule().libraries(Installs.withRuntime("", 13000), driver).env("DRIVER_FAULT", fault);
        assertSays(examine(status, jvm).out(), words);
    }

    @Test
    void aDriverThatCannotReadNvrtcsPtxIsUsableWithCubins() {
        Jvm jvm = Jvm.ferrule().libraries(driver, Project.WHEELS).env("DRIVER_FAULT", "older than nvrtc");
        assertSays(examine(0, jvm).out(), "CUBIN passed; PTX failed with CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
                "CUDA is usable, except that:\n  on device 0, the driver cannot load NVRTC's PTX", "nvrtcGetCUBIN");
    }

    @Test
    void theNvrtcThatAProgramGetsIsTestedAndNotTheOneBesideCublas() {
        Path hollow = Installs.markedRuntime(StandIn.soname("nvrtc"), 1).getParent();
        Jvm jvm = Jvm.ferrule().libraries(hollow, driver, Project.WHEELS);
        assertSays(examine(0, jvm).out(), "except that:\n  on device 0, NVRTC cannot compile for sm_90");
    }

    @Test
    void aVoltaServesOnlyCuda12() {
        boolean serves = Project.LINE.startsWith("12.");
        Jvm jvm = Jvm.ferrule().libraries(driver, Project.WHEELS).env("DRIVER_FAULT", "volta");
        assertSays(examine(serves ? 0 : 1, jvm).out(), serves ? "CUDA is usable."
                : "not usable: device 0 is sm_70, and CUDA " + Project.LINE + " needs sm_75");
    }

    @Test
    void aStubMattersOnlyUnderTheNameThatProgramsOpen() throws IOException {
        Path runtime = Installs.withRuntime("", 13000);
        Path stubs = StandIn.linksTo("stub_driver.c", List.of("libcuda.so"));
        assertSays(examine(0, Jvm.ferrule().libraries(stubs, driver, runtime)).out(), "CUDA is usable.");
        Files.createSymbolicLink(stubs.resolve(DRIVER), Path.of("libcuda.so"));
        assertSays(examine(1, Jvm.ferrule().libraries(stubs, driver, runtime)).out(), DRIVER + " is a stub");
    }

    @Test
    void bothRuntimesAreNamedWhenTheFirstClassDecides() throws IOException {
        String folder = Installs.PACKAGES + (Project.WINDOWS ? "/cu13/bin" : "/cu13/lib");
        Path toolkit = Installs.withRuntime("", 13010);
        Path wheels = Installs.withRuntime(folder, 13020);
        Jvm jvm = Jvm.ferrule().libraries(driver).env("VIRTUAL_ENV", Project.spell(wheels))
                .property("org.bytedeco.javacpp.platform.linkpath", Project.spell(toolkit));
        assertSays(examine(0, jvm).out(), "such as cudart: " + Project.spell(toolkit.resolve(CUDART)) + " (13.1)",
                "any other: " + Project.spell(wheels.resolve(folder).resolve(CUDART)) + " (13.2)");
        assertEquals("13010", jvm.run(Mark::print).out());
        assertEquals("13020", jvm.run(() -> {
            Ferrule.require();
            Mark.print();
        }).out());
    }

    @Test
    void aLibraryInARedistJarIsFoundAndAPartThatItNeverHadIsNotAskedFor() throws IOException {
        Installs.assumeNoCuda();
        Path jar = Installs.redistJar(StandIn.soname("cudnn"), 1);
        String report = examine(1, Jvm.ferrule().classPathLast(List.of(jar))).out();
        assertSays(report, jar.getFileName() + Project.separated("/org/bytedeco/cuda/"),
                "(no " + StandIn.soname("cudnn_graph") + ")");
        assertFalse(report.contains("pip install nvidia-cudnn"), report);
    }

    @Test
    void aWrongSettingIsReported() {
        assertSays(examine(1, Jvm.ferrule().env("FERRULE_LOG", "loud")).out(), "FERRULE_LOG is \"loud\"");
    }

    private static Outcome examine(int status, Jvm jvm) {
        Outcome outcome = jvm.attempt("dev.ferrule.Doctor");
        assertEquals(status, outcome.status(), outcome::toString);
        return outcome;
    }
}
