package dev.ferrule.loading;

import static dev.ferrule.harness.Expect.assertMentions;
import static dev.ferrule.harness.Expect.refused;
import static org.bytedeco.cuda.global.cublas.cublasGetStatusName;
import static org.bytedeco.cuda.global.cudart.cuDeviceGetCount;
import static org.bytedeco.cuda.global.cudart.cuInit;
import static org.bytedeco.cuda.global.cudart.cuMemGetInfo;
import static org.bytedeco.cuda.global.cudart.cudaGetErrorName;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrule.harness.Driver;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnBoth;
import dev.ferrule.harness.OnOurs;
import dev.ferrule.harness.OnlyOn;
import dev.ferrule.harness.Presets;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.Scenario;
import dev.ferrule.harness.StandIn;
import java.util.List;
import java.util.Map;
import org.bytedeco.cuda.cudart.CUoccupancyB2DSize;
import org.bytedeco.cuda.cudart.cudaExtent;
import org.bytedeco.cuda.cudart.cudaGraphKernelNodeUpdate;
import org.bytedeco.cuda.cudart.cudaGraphNodeParams;
import org.bytedeco.cuda.cudart.cudaPitchedPtr;
import org.bytedeco.cuda.cudart.cudaResourceDesc;
import org.bytedeco.cuda.cudart.cudaResourceViewDesc;
import org.bytedeco.cuda.cudart.dim3;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.nvjpeg.nvjpegDevAllocatorV2_t;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.junit.jupiter.api.Test;

/** Loading from the jar and by hand, with CUDA, with part of it and with none. */
class LoadingTest {
    /** The true sizes of the runtime's structs for which upstream registers none. */
    private static final Map<Class<? extends Pointer>, Integer> UNREGISTERED = Project.forThisLine(Map.of(
            "13.3", Map.of(cudaGraphKernelNodeUpdate.class, 40),
            "13.1", Map.of(cudaGraphKernelNodeUpdate.class, 40, cudaGraphNodeParams.class, 256),
            "12.9", Map.of(cudaGraphKernelNodeUpdate.class, 40, cudaGraphNodeParams.class, 256),
            "12.6", Map.of(cudaGraphKernelNodeUpdate.class, 40, cudaGraphNodeParams.class, 256)));

    private static void callRealLibraries() {
        BytePointer name = cudaGetErrorName(2);
        assertEquals(Project.HAS_PLAIN_RUNTIME ? "cudaErrorMemoryAllocation" : null,
                name == null ? null : name.getString());
        assertEquals("CUBLAS_STATUS_SUCCESS", cublasGetStatusName(0).getString());
        assertNotNull(Loader.addressof("Java_dev_ferrule_Ferrule_listAllocations"));
    }

    private static void useStructsAndCallbacks() {
        assertEquals(List.of(32, 9L), List.of(new cudaPitchedPtr().sizeof(), new cudaPitchedPtr(2).pitch(9).pitch()));
        assertEquals(24, new nvjpegDevAllocatorV2_t().sizeof());
        assertEquals(44, new cudaResourceViewDesc().offsetof("lastLayer"));
        assertEquals(Project.forThisLine(Map.of("13.3", 112, "13.1", 112, "12.9", 48, "12.6", 48)),
                new cudaResourceViewDesc().sizeof());
        assertEquals(8, new SizeTPointer(1).sizeof());
        assertEquals(1, new dim3().z());
        assertEquals(64, new CUoccupancyB2DSize(Driver.sizeFn(block -> 2L * block)).call(32));
        assertThrows(IndexOutOfBoundsException.class, () -> new cudaPitchedPtr(2).position(2).pitch());
    }

    private static void workWithoutCuda() {
        for (int attempt = 0; attempt < 2; attempt++) {
            useStructsAndCallbacks();
            refused(UnsatisfiedLinkError.class, "cudart.cuInit", () -> cuInit(0), StandIn.soname("cuda"));
            refused(UnsatisfiedLinkError.class, "cublas.cublasGetStatusName", () -> cublasGetStatusName(0),
                    StandIn.soname("cublas"));
        }
    }

    /** The messages of an error and its causes. */
    private static String story(Throwable error) {
        return error == null ? "" : error + "\n" + story(error.getCause());
    }

    @Test
    void theJarServesUnmodifiedClasses() {
        Jvm.ferrule().wheels().run(() -> {
            callRealLibraries();
            useStructsAndCallbacks();
        });
    }

    @Test
    void theBareLibraryServesThemWithNoneOfOurClasses() {
        Jvm.bare().wheels().run(() -> {
            assertThrows(ClassNotFoundException.class, () -> Class.forName("dev.ferrule.Core"));
            useStructsAndCallbacks();
            callRealLibraries();
        });
    }

    @Test
    void theBareLibraryNeedsNoCudaForStructsAndCallbacks() {
        Jvm.bare().run(LoadingTest::workWithoutCuda);
    }

    @Test
    void withCudaOptionalNeitherDoesTheJar() {
        Jvm.ferrule().property("ferrule.cuda", "optional").run(LoadingTest::workWithoutCuda);
        Jvm.ferrule().env("FERRULE_CUDA", "optional").run(LoadingTest::workWithoutCuda);
    }

    @Test
    @OnlyOn.PlainRuntime
    void withoutCudaAModuleFailsToLoadAsUpstreamsDoes() {
        Scenario probe = () -> {
            System.out.print(story(assertThrows(UnsatisfiedLinkError.class, () -> Loader.load(cudart.class))));
            assertThrows(NoClassDefFoundError.class, () -> cuInit(0));
            assertEquals(7, new IntPointer(1).put(7).get());
        };
        Jvm.upstream().run(probe);
        assertMentions(Jvm.ferrule().run(probe).out(), StandIn.soname("cudart"), "pip install");
    }

    @Test
    @OnlyOn.PlainRuntime
    void withoutADriverTheErrorNamesIt() {
        Jvm.ferrule().libraries(Project.WHEELS).run(() -> assertMentions(
                story(assertThrows(UnsatisfiedLinkError.class, cudaPitchedPtr::new)), StandIn.soname("cuda")));
    }

    @OnOurs
    void oneMissingLibraryCostsOnlyItsModule() {
        assertMentions(story(assertThrows(UnsatisfiedLinkError.class, () -> cublasGetStatusName(0))),
                StandIn.soname("cublas"));
        assertEquals(0, cuInit(0));
    }

    @OnOurs
    void oneMissingFunctionCostsOnlyItsCalls() {
        for (int attempt = 0; attempt < 2; attempt++) {
            refused(UnsatisfiedLinkError.class, "cudart.cuMemGetInfo", () -> cuMemGetInfo(null, null),
                    "cuMemGetInfo_v2");
            refused(UnsatisfiedLinkError.class, "cudart.cuDeviceGetCount", () -> cuDeviceGetCount(new int[1]));
            assertEquals(0, cuInit(0));
        }
    }

    @Test
    void everyLayoutIsRightBeforeItsClassIsTouched() {
        Jvm.assertSameOutput(Jvm::wheels, () -> {
            Loader.load(cudart.class);
            System.out.println(Loader.offsetof(cudaResourceViewDesc.class, "lastLayer"));
            System.out.println(Pointer.offsetof(cudaResourceDesc.class, "res.linear.sizeInBytes"));
            assertThrows(NullPointerException.class, () -> Loader.offsetof(cudaExtent.class, "absent"));
            for (Class<? extends Pointer> type : Presets.classes()) {
                if (type.getPackageName().endsWith(".cudart") && !UNREGISTERED.containsKey(type)) {
                    System.out.println(type.getName() + " " + Loader.sizeof(type));
                }
            }
            Presets.TYPED_POINTERS.forEach(type -> System.out.println(Loader.sizeof(type)));
        });
    }

    @OnOurs
    void soAreThoseThatUpstreamLacks() {
        Loader.load(cudart.class);
        UNREGISTERED.forEach((type, size) -> assertEquals(size, Loader.sizeof(type), type.getName()));
    }

    @OnBoth
    void aUsersSubclassHasItsParentsLayout() {
        class Mine extends cudaExtent {
        }
        assertEquals(24, new Mine().sizeof());
        assertEquals(16, Loader.offsetof(Mine.class, "depth"));
    }
}
