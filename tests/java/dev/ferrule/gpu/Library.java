package dev.ferrule.gpu;

import static org.bytedeco.cuda.global.cublas.cublasGetProperty;
import static org.bytedeco.cuda.global.cudart.MAJOR_VERSION;
import static org.bytedeco.cuda.global.cudart.cudaRuntimeGetVersion;
import static org.bytedeco.cuda.global.cudnn.cudnnGetVersion;
import static org.bytedeco.cuda.global.cufft.cufftGetVersion;
import static org.bytedeco.cuda.global.curand.curandGetVersion;
import static org.bytedeco.cuda.global.cusolver.cusolverGetVersion;
import static org.bytedeco.cuda.global.cusparse.cusparseGetProperty;
import static org.bytedeco.cuda.global.nccl.ncclGetVersion;
import static org.bytedeco.cuda.global.nppc.nppGetLibVersion;
import static org.bytedeco.cuda.global.nvcomp.nvcompGetProperties;
import static org.bytedeco.cuda.global.nvjpeg.nvjpegGetProperty;
import static org.bytedeco.cuda.global.nvml.NVML_SUCCESS;
import static org.bytedeco.cuda.global.nvml.nvmlErrorString;
import static org.bytedeco.cuda.global.nvrtc.nvrtcVersion;
import static org.junit.jupiter.api.Assumptions.abort;

import org.bytedeco.cuda.nvcomp.nvcompProperties_t;

/** NVIDIA's libraries, each with a call that every version of it has. */
enum Library {
    CUBLAS(() -> cublasGetProperty(MAJOR_VERSION, new int[1])),
    CUDART(() -> cudaRuntimeGetVersion(new int[1])),
    CUDNN(() -> cudnnGetVersion()),
    CUFFT(() -> cufftGetVersion(new int[1])),
    CURAND(() -> curandGetVersion(new int[1])),
    CUSOLVER(() -> cusolverGetVersion(new int[1])),
    CUSPARSE(() -> cusparseGetProperty(MAJOR_VERSION, new int[1])),
    NCCL(() -> ncclGetVersion(new int[1])),
    NPP(() -> nppGetLibVersion()),
    NVCOMP(() -> nvcompGetProperties(new nvcompProperties_t())),
    NVJPEG(() -> nvjpegGetProperty(MAJOR_VERSION, new int[1])),
    NVML(() -> nvmlErrorString(NVML_SUCCESS)),
    NVRTC(() -> nvrtcVersion(new int[1], new int[1]));

    private final Runnable probe;

    Library(Runnable probe) {
        this.probe = probe;
    }

    /** Skips the running test unless the library can be linked. Any other link error is left to fail the test. */
    void assumeInstalled() {
        try {
            probe.run();
        } catch (UnsatisfiedLinkError | NoClassDefFoundError e) {
            abort(this + " cannot be loaded: " + e);
        }
    }
}
