package dev.ferrule.discovery;

import static dev.ferrule.discovery.Installs.CUDART;
import static dev.ferrule.discovery.Installs.DRIVER;
import static dev.ferrule.discovery.Installs.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnlyOn;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.StandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.bytedeco.cuda.cudart.dim3;
import org.bytedeco.cuda.global.cublas;
import org.bytedeco.cuda.global.cudart;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What a user reads when a library or a function is not there. */
class FailureTest {
    @BeforeAll
    static void needsAMachineWithoutCuda() {
        Installs.assumeNoCuda();
    }

    @Test
    void theCauseNamesTheLibraryThePlacesOtherVersionsAndTheFix() throws IOException {
        Path broken = Project.scratch("broken");
        Files.writeString(broken.resolve(CUDART), "not a library");
        Path toolkit = Project.scratch("toolkit");
        String olderName = Project.WINDOWS ? "cudart64_110.dll" : "libcudart.so.11";
        Path older = Files.createDirectory(toolkit.resolve(Project.WINDOWS ? "bin" : "lib64")).resolve(olderName);
        Files.copy(Installs.markedRuntime(olderName, 1), older);
        Jvm jvm = Jvm.ferrule().libraries(broken, StandIn.empty(DRIVER)).env("CUDA_HOME", Project.spell(toolkit));
        String cause = jvm.run(() -> printCause(Mark::print)).out();
        assertSays(cause, CUDART + " cannot be loaded",
                Project.spell(broken.resolve(CUDART)) + (Project.WINDOWS ? ": Bad EXE format" : ": file too short"),
                "VIRTUAL_ENV: not set", "the system loader: ", "CUDA_HOME " + Project.spell(toolkit) + ": no such file",
                "wrong major version for CUDA " + Project.LINE + ": " + Project.spell(older.toRealPath()),
                "pip install " + pin("cuda-runtime"));
        assertFalse(cause.contains(DRIVER + " cannot"), cause);
    }

    @Test
    @OnlyOn.PlainRuntime
    void aMissingDriverIsNotBlamedOnTheRuntime() {
        String cause = Jvm.ferrule().libraries(Project.WHEELS).run(() -> printCause(Mark::print)).out();
        assertSays(cause, DRIVER + " cannot be loaded", "install NVIDIA's driver");
        assertFalse(cause.contains("pip install"), cause);
    }

    @Test
    @OnlyOn.PlainRuntime
    void theErrorItselfNamesTheLibraryOnceFerruleIsLoaded() {
        Jvm.ferrule().libraries(Project.WHEELS).run(() -> assertEquals(
                "Ferrule, module cudart: " + DRIVER + " cannot be loaded",
                assertThrows(UnsatisfiedLinkError.class, () -> new dim3()).getMessage()));
    }

    @Test
    void aMissingModuleLeavesTheOthersWorking() throws IOException {
        String out = Jvm.ferrule().libraries(Installs.withRuntime("", 7), StandIn.empty(DRIVER)).run(() -> {
            printCause(() -> cublas.cublasInit());
            Mark.print();
        }).out();
        assertSays(out, StandIn.soname("cublas") + " cannot be loaded", "pip install " + pin("cublas"), "\n7");
    }

    /** A DLL has no name but its file's. */
    @Test
    @OnlyOn.Linux
    void anotherMajorVersionUnderTheRightNameIsRefused() throws IOException {
        Path folder = Project.scratch("renamed");
        Files.createSymbolicLink(folder.resolve(CUDART), Installs.markedRuntime("libcudart.so.11", 1));
        Jvm jvm = Jvm.ferrule().libraries(folder, StandIn.empty(DRIVER));
        assertSays(jvm.run(() -> printCause(Mark::print)).out(), CUDART + " is really libcudart.so.11");
    }

    @Test
    void whenCudaIsOptionalOnlyTheCallsThatNeedItFail() {
        String out = Jvm.ferrule().libraries(Project.WHEELS).property("ferrule.cuda", "optional").run(() -> {
            assertEquals(1, new dim3().x());
            System.out.print(assertThrows(UnsatisfiedLinkError.class, () -> cudart.cuInit(0)).getMessage());
            assertEquals(Project.HAS_PLAIN_RUNTIME ? cudart.cudaSuccess : cudart.cudaErrorInsufficientDriver,
                    cudart.cudaRuntimeGetVersion(new int[1]));
        }).out();
        assertSays(out, "cuInit", DRIVER + " cannot be loaded", "install NVIDIA's driver");
    }

    private static void printCause(Executable firstUse) {
        // A module that cannot load has the account as its cause. A call that cannot be made has it as its message.
        UnsatisfiedLinkError error = assertThrows(UnsatisfiedLinkError.class, firstUse);
        System.out.println(Objects.requireNonNullElse(error.getCause(), error).getMessage());
    }

    private static String pin(String wheel) throws IOException {
        return Files.readAllLines(Path.of("cuda", Project.LINE, "wheels.txt")).stream()
                .filter(line -> line.contains(wheel)).findFirst().orElseThrow();
    }
}
