package dev.ferrule.discovery;

import static dev.ferrule.discovery.Installs.DRIVER;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.CudaException;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.StandIn;
import java.nio.file.Path;
import java.util.List;
import org.bytedeco.cuda.cudnn.cudnnTensorStruct;
import org.bytedeco.cuda.global.cublas;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.global.cudnn;
import org.bytedeco.cuda.global.cusparse;
import org.bytedeco.cuda.global.nccl;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each {@link Mistake}, with the real NVRTC and a stand-in for the driver and the runtime. */
@Tag("ci")
class HintsTest {
    private static Path driver;

    @BeforeAll
    static void buildDriver() {
        driver = StandIn.linksTo("strict_driver.c", List.of(DRIVER, Installs.CUDART));
    }

    @ParameterizedTest
    @EnumSource
    void theExceptionNamesTheCause(Mistake mistake) {
        Jvm.ferrule().libraries(driver, Project.WHEELS).run(Mistake.class, mistake.name());
    }

    @Test
    void eachLibraryThatHasWordsForItsCodesIsQuoted() {
        Jvm.ferrule().wheels().property("ferrule.exceptions", "true").run(() -> {
            if (Project.HAS_PLAIN_RUNTIME) {
                assertQuotes("driver version is insufficient", () -> cudart.cudaSetDevice(0));
            }
            assertQuotes("not initialized", () -> cublas.cublasSetStream_v2(null, null));
            assertQuotes("invalid value", () -> cusparse.cusparseGetProperty(-1, new int[1]));
            if (!Project.WINDOWS) {
                assertQuotes("invalid argument", () -> nccl.ncclGetVersion((int[]) null));
            }
            cudnnTensorStruct tensor = new cudnnTensorStruct();
            cudnn.cudnnCreateTensorDescriptor(tensor);
            assertQuotes("<= 0", () -> cudnn.cudnnSetTensor4dDescriptor(tensor, 0, 0, -1, 1, 1, 1));
        });
    }

    private static void assertQuotes(String words, Executable call) {
        String message = assertThrows(CudaException.class, call).getMessage();
        assertTrue(message.matches("(?s).*NVIDIA says: .*" + words + ".*"), message);
    }
}
