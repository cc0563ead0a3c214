package dev.ferrule.discovery;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrule.CudaException;
import dev.ferrule.Ferrule;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.StandIn;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Statuses as exceptions, against a stand-in that returns any status that it is told to. */
class ExceptionsTest {
    private static final String NPP_FAILURE = "nppc.NPP_NULL_POINTER_ERROR";
    private static final List<Call> FAILURES = whereTheyExist(
            new Call("cudart.cudaDeviceSynchronize", "cudart.cudaErrorIllegalAddress"),
            new Call("cudart.cuInit", "cudart.CUDA_ERROR_NO_DEVICE"),
            new Call("cudart.cuEventElapsedTime", "cudart.CUDA_ERROR_NOT_READY"),
            new Call("cublas.cublasInit", "cublas.CUBLAS_STATUS_ALLOC_FAILED"),
            new Call("cudnn.cudnnOpsVersionCheck", "cudnn.CUDNN_STATUS_BAD_PARAM"),
            new Call("cufft.cufftDestroy", "cufft.CUFFT_INVALID_PLAN"),
            new Call("cufile.cuFileDriverOpen", "cufile.CU_FILE_PERMISSION_DENIED"),
            new Call("cupti.cuptiFinalize", "cupti.CUPTI_ERROR_NOT_INITIALIZED"),
            new Call("cupti.cuptiEventGroupAddEvent", "cupti.CUPTI_ERROR_MAX_LIMIT_REACHED"),
            new Call("curand.curandGenerateSeeds", "curand.CURAND_STATUS_LAUNCH_FAILURE"),
            new Call("cusolver.cusolverDnDestroy", "cusolver.CUSOLVER_STATUS_NOT_INITIALIZED"),
            new Call("cusparse.cusparseDestroy", "cusparse.CUSPARSE_STATUS_INVALID_VALUE"),
            new Call("cusparse.cusparseDestroy", "cusparse.CUSPARSE_STATUS_ZERO_PIVOT"),
            new Call("nccl.ncclGroupEnd", "nccl.ncclInvalidUsage"),
            new Call("nppial.nppiAbs_32f_C1IR_Ctx", NPP_FAILURE),
            new Call("nppicc.nppiGammaFwd_8u_C3IR_Ctx", NPP_FAILURE),
            new Call("nppidei.nppiSet_8u_C1R_Ctx", NPP_FAILURE),
            new Call("nppif.nppiFilterBox_8u_C1R_Ctx", NPP_FAILURE),
            new Call("nppig.nppiMirror_8u_C1IR_Ctx", NPP_FAILURE),
            new Call("nppim.nppiErode3x3_8u_C1R_Ctx", NPP_FAILURE),
            new Call("nppist.nppiMaxGetBufferHostSize_8u_C1R_Ctx", NPP_FAILURE),
            new Call("nppitc.nppiThreshold_GT_8u_C1IR_Ctx", NPP_FAILURE),
            new Call("npps.nppsZero_8u_Ctx", NPP_FAILURE),
            new Call("nvcomp.nvcompGetProperties", "nvcomp.nvcompErrorInvalidValue"),
            new Call("nvjpeg.nvjpegDestroy", "nvjpeg.NVJPEG_STATUS_INVALID_PARAMETER"),
            new Call("nvml.nvmlShutdown", "nvml.NVML_ERROR_UNINITIALIZED"),
            new Call("nvml.nvmlDeviceGetName", "nvml.NVML_ERROR_INSUFFICIENT_SIZE"),
            new Call("nvml.nvmlDeviceGetHandleByUUID", "nvml.NVML_ERROR_NOT_FOUND"),
            new Call("nvrtc.nvrtcDestroyProgram", "nvrtc.NVRTC_ERROR_INVALID_PROGRAM"));
    private static final List<Call> ANSWERS = whereTheyExist(
            new Call("cudart.cudaEventQuery", "cudart.cudaErrorNotReady"),
            new Call("cudart.cuStreamQuery", "cudart.CUDA_ERROR_NOT_READY"),
            new Call("cudart.cudaGetLastError", "cudart.cudaErrorIllegalAddress"),
            new Call("cupti.cuptiActivityGetNextRecord", "cupti.CUPTI_ERROR_MAX_LIMIT_REACHED"),
            new Call("cupti.cuptiGetLastError", "cupti.CUPTI_ERROR_NOT_INITIALIZED"),
            new Call("cusolver.cusolverRfBatchZeroPivot", "cusolver.CUSOLVER_STATUS_ZERO_PIVOT"),
            new Call("cusparse.cusparseXcsric02_zeroPivot", "cusparse.CUSPARSE_STATUS_ZERO_PIVOT"),
            new Call("nccl.ncclGroupEnd", "nccl.ncclInProgress"),
            new Call("npps.nppsZero_8u_Ctx", "nppc.NPP_NO_OPERATION_WARNING"),
            new Call("nvml.nvmlEventSetWait_v2", "nvml.NVML_ERROR_TIMEOUT"),
            new Call("nvml.nvmlDeviceGetSupportedMemoryClocks", "nvml.NVML_ERROR_INSUFFICIENT_SIZE"),
            new Call("nvml.nvmlDeviceGetSamples", "nvml.NVML_ERROR_NOT_FOUND"),
            new Call("nvml.nvmlDeviceGetMigDeviceHandleByIndex", "nvml.NVML_ERROR_NOT_FOUND"),
            new Call("nvrtc.nvrtcGetPCHCreateStatus", "nvrtc.NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED"));

    private static Path libraries;

    /** A function and the status that it is made to return, each as {@code module.name}. */
    private record Call(String function, String status) {
        int code() throws ReflectiveOperationException {
            return module(status).getField(name(status)).getInt(null);
        }

        int returning(int code) throws Throwable {
            cudart.cudaSetDevice(code);
            Method method = Arrays.stream(module(function).getMethods())
                    .filter(candidate -> candidate.getName().equals(name(function))).findFirst().orElseThrow();
            try {
                Object result = method.invoke(null, Arrays.stream(method.getParameterTypes()).map(Call::any).toArray());
                return (int) (result instanceof Pointer ? result.getClass().getMethod("err").invoke(result) : result);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }

        private static Object any(Class<?> type) {
            try {
                boolean struct = type.getPackageName().endsWith("nppc");
                return struct ? type.asSubclass(Pointer.class).getConstructor().newInstance()
                        : Array.get(Array.newInstance(type, 1), 0);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }
    }

    private static List<Call> whereTheyExist(Call... calls) {
        return Arrays.stream(calls)
                .filter(call -> !(Project.WINDOWS && call.function().matches("(cufile|nccl).*")))
                .filter(call -> !(Project.LINE.equals("12.6") && call.function().matches("cufile.*|.*PCH.*"))).toList();
    }

    @BeforeAll
    static void linkEverySonameToTheStandIn() {
        libraries = StandIn.linksTo("statuses.c", List.copyOf(StandIn.sonames().values()));
    }

    @Test
    void aFailureIsThrownInEveryModuleThatHasAStatus() {
        Jvm.ferrule().libraries(libraries).property("ferrule.exceptions", "true").run(() -> {
            // The second round takes the quick path.
            for (Call call : Stream.concat(FAILURES.stream(), FAILURES.stream()).toList()) {
                CudaException thrown =
                        assertThrows(CudaException.class, () -> call.returning(call.code()), call::function);
                assertEquals(List.of(name(call.function()), call.code(), name(call.status())),
                        List.of(thrown.getFunction(), thrown.getCode(), thrown.getName()));
                assertEquals(0, call.returning(0), call::function);
            }
        });
    }

    @Test
    void aCodeFromANewerLibraryIsThrownToo() {
        Jvm.ferrule().libraries(libraries).env("FERRULE_EXCEPTIONS", "True").run(() ->
                assertEquals(4242, assertThrows(CudaException.class, () -> FAILURES.get(0).returning(4242)).getCode()));
    }

    @Test
    void aCallWithAnOutputThrowsOnBothPaths() {
        Jvm.ferrule().libraries(libraries).property("ferrule.exceptions", "true").run(() -> {
            cudart.cudaSetDevice(cudart.cudaErrorInvalidValue);
            for (int i = 0; i < 2; i++) {
                assertThrows(CudaException.class, () -> cudart.cudaGetDevice(new int[1]));
                assertThrows(CudaException.class, () -> cudart.cudaStreamCreate(new CUstream_st()));
            }
        });
    }

    @Test
    @SuppressWarnings("try")
    void aScopeIsForOneThreadUntilItIsClosed() {
        Jvm.ferrule().libraries(libraries).run(() -> {
            int failure = cudart.cudaErrorInvalidValue;
            cudart.cudaSetDevice(failure);
            assertEquals(failure, cudart.cudaDeviceSynchronize());
            try (Ferrule.Scope outer = Ferrule.throwing()) {
                Ferrule.Scope inner = Ferrule.throwing();
                inner.close();
                inner.close();
                assertThrows(CudaException.class, cudart::cudaDeviceSynchronize);
                assertEquals(failure, CompletableFuture.supplyAsync(cudart::cudaDeviceSynchronize).join());
                assertInstanceOf(IllegalStateException.class,
                        assertThrows(CompletionException.class, CompletableFuture.runAsync(outer::close)::join)
                                .getCause());
                assertThrows(CudaException.class, cudart::cudaDeviceSynchronize);
            }
            assertEquals(failure, cudart.cudaDeviceSynchronize());
        });
    }

    @Test
    void anAnswerIsReturned() {
        Jvm.ferrule().libraries(libraries).property("ferrule.exceptions", "true").run(() -> assertReturned(ANSWERS));
    }

    @Test
    void byDefaultEveryStatusIsReturned() {
        Jvm.ferrule().libraries(libraries).run(() -> assertReturned(FAILURES));
    }

    private static void assertReturned(List<Call> calls) throws Throwable {
        for (Call call : calls) {
            assertEquals(call.code(), call.returning(call.code()), call::function);
        }
    }

    private static Class<?> module(String member) throws ClassNotFoundException {
        return Class.forName("org.bytedeco.cuda.global." + member.split("\\.")[0]);
    }

    private static String name(String member) {
        return member.split("\\.")[1];
    }
}
