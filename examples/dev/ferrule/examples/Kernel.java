package dev.ferrule.examples;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cudart.cuLaunchKernel;
import static org.bytedeco.cuda.global.cudart.cuModuleGetFunction;
import static org.bytedeco.cuda.global.cudart.cuModuleLoadData;
import static org.bytedeco.cuda.global.cudart.cuModuleUnload;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrComputeCapabilityMajor;
import static org.bytedeco.cuda.global.cudart.cudaDevAttrComputeCapabilityMinor;
import static org.bytedeco.cuda.global.cudart.cudaDeviceGetAttribute;
import static org.bytedeco.cuda.global.cudart.cudaSetDevice;
import static org.bytedeco.cuda.global.nvrtc.NVRTC_SUCCESS;
import static org.bytedeco.cuda.global.nvrtc.nvrtcCompileProgram;
import static org.bytedeco.cuda.global.nvrtc.nvrtcCreateProgram;
import static org.bytedeco.cuda.global.nvrtc.nvrtcDestroyProgram;
import static org.bytedeco.cuda.global.nvrtc.nvrtcGetCUBIN;
import static org.bytedeco.cuda.global.nvrtc.nvrtcGetCUBINSize;
import static org.bytedeco.cuda.global.nvrtc.nvrtcGetProgramLog;
import static org.bytedeco.cuda.global.nvrtc.nvrtcGetProgramLogSize;

import java.util.Arrays;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.cuda.nvrtc._nvrtcProgram;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;

/** Compiles CUDA C++ with NVRTC and launches it with {@code cuLaunchKernel}. */
public final class Kernel {
    private static final int THREADS_PER_BLOCK = 256;
    private static final String SAXPY = String.join("\n",
            "extern \"C\" __global__ void saxpy(int n, float a, const float *x, float *y) {",
            "    int i = blockIdx.x * blockDim.x + threadIdx.x;",
            "    if (i < n) y[i] += a * x[i];",
            "}");

    private final CUfunc_st function = new CUfunc_st();

    /** Compiles {@code source} for the first GPU, and keeps its kernel {@code name} loaded until the scope closes. */
    public Kernel(Scope scope, String source, String name) {
        // This also makes the device's context current, which the driver API needs.
        check(cudaSetDevice(0));
        CUmod_st module = new CUmod_st();
        check(cuModuleLoadData(module, compile(scope, source, name + ".cu")));
        scope.defer(() -> cuModuleUnload(module));
        check(cuModuleGetFunction(function, module, name));
    }

    public static void main(String[] args) {
        System.out.println(Arrays.toString(saxpy(2, new float[] {1, 2, 3}, new float[] {10, 20, 30})));
    }

    /** Returns {@code a * x + y}. */
    public static float[] saxpy(float a, float[] x, float[] y) {
        try (Scope scope = new Scope()) {
            FloatPointer result = scope.upload(y);
            new Kernel(scope, SAXPY, "saxpy").launch(y.length,
                    new IntPointer(1).put(y.length),
                    new FloatPointer(1).put(a),
                    new LongPointer(1).put(scope.upload(x).address()),
                    new LongPointer(1).put(result.address()));
            return scope.downloadFloats(result, y.length);
        }
    }

    /** Starts at least {@code threads} threads. Each argument points to the value that the kernel is to get. */
    public void launch(int threads, Pointer... arguments) {
        int blocks = (threads + THREADS_PER_BLOCK - 1) / THREADS_PER_BLOCK;
        try (PointerPointer<Pointer> table = new PointerPointer<>(arguments)) {
            check(cuLaunchKernel(function, blocks, 1, 1, THREADS_PER_BLOCK, 1, 1, 0, null, table, null));
        }
    }

    private static BytePointer compile(Scope scope, String source, String fileName) {
        _nvrtcProgram program = new _nvrtcProgram();
        check(nvrtcCreateProgram(program, new BytePointer(source), new BytePointer(fileName), 0,
                (PointerPointer<?>) null, null));
        scope.defer(() -> nvrtcDestroyProgram(program));

        SizeTPointer size = new SizeTPointer(1);
        if (nvrtcCompileProgram(program, 1, new PointerPointer<>("-arch=" + architecture())) != NVRTC_SUCCESS) {
            check(nvrtcGetProgramLogSize(program, size));
            BytePointer log = new BytePointer(size.get());
            check(nvrtcGetProgramLog(program, log));
            throw new IllegalArgumentException(log.limit(size.get() - 1).getString());
        }
        check(nvrtcGetCUBINSize(program, size));
        BytePointer cubin = new BytePointer(size.get());
        check(nvrtcGetCUBIN(program, cubin));
        return cubin;
    }

    private static String architecture() {
        int[] major = {0};
        int[] minor = {0};
        check(cudaDeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, 0));
        check(cudaDeviceGetAttribute(minor, cudaDevAttrComputeCapabilityMinor, 0));
        return "sm_" + major[0] + minor[0];
    }
}
