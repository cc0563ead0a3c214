package dev.ferrule.bench.rows;

import dev.ferrule.bench.Row;
import org.bytedeco.cuda.cudart.CUctx_st;
import org.bytedeco.cuda.cudart.CUfunc_st;
import org.bytedeco.cuda.cudart.CUipcMemHandle_v1;
import org.bytedeco.cuda.cudart.CUmemLocation_v1;
import org.bytedeco.cuda.cudart.CUmod_st;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.bytedeco.cuda.cudnn.cudnnActivationStruct;
import org.bytedeco.cuda.cudnn.cudnnContext;
import org.bytedeco.cuda.cudnn.cudnnTensorStruct;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.global.cudnn;
import org.bytedeco.cuda.global.nppial;
import org.bytedeco.cuda.nppc.NppStreamContext;
import org.bytedeco.cuda.nppc.NppiSize;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Each kind of argument that the idioms leave out. */
@State(Scope.Thread)
public class Arguments {
    private final Pointer data = Samples.address();
    private final FloatPointer positioned = new FloatPointer(16).position(4);
    private final CUstream_st stream = new CUstream_st(data);
    private final CUmod_st module = new CUmod_st(data);
    private final CUfunc_st function = new CUfunc_st(data);
    private final CUctx_st context = new CUctx_st();
    private final PointerPointer<Pointer> table = new PointerPointer<>(3);
    private final CUmemLocation_v1 location = new CUmemLocation_v1();
    private final CUipcMemHandle_v1 handle = new CUipcMemHandle_v1();
    private final LongPointer address = new LongPointer(1);
    private final BytePointer text = Samples.text(32);
    private final BytePointer message = new BytePointer();
    private final cudnnContext cudnnHandle = new cudnnContext(data);
    private final cudnnTensorStruct tensor = new cudnnTensorStruct(data);
    private final cudnnActivationStruct activation = new cudnnActivationStruct(data);
    private int n;

    /** Apart, so that only its rows load NPP. */
    @State(Scope.Thread)
    public static class Image {
        final NppiSize size = new NppiSize().width(4).height(4);
        final NppStreamContext context = new NppStreamContext();
        final BytePointer pixels = new BytePointer(16);
        final byte[] in = new byte[16];
        final byte[] out = new byte[16];
    }

    @Benchmark
    @Row("None")
    public int none() {
        return cudart.cuCtxSynchronize();
    }

    @Benchmark
    @Row("Integers")
    public int integers() {
        return cudart.cuMemsetD32(4096, ++n, 16);
    }

    @Benchmark
    @Row("A handle and a `float`")
    @SuppressWarnings("deprecation")
    public int handleAndFloat() {
        return cudart.cuParamSetf(function, 0, ++n);
    }

    @Benchmark
    @Row("Null")
    public int nullPointer() {
        return cudart.cuStreamQuery(null);
    }

    @Benchmark
    @Row("A pointer with a position")
    public int positioned() {
        return cudart.cuMemcpyHtoD(4096, positioned, 16);
    }

    @Benchmark
    @Row("A `PointerPointer` among eleven: `cuLaunchKernel`")
    public int launch() {
        return cudart.cuLaunchKernel(function, ++n, 1, 1, 256, 1, 1, 0, stream, table, null);
    }

    @Benchmark
    @Row("A handle as an output")
    public int handleOut() {
        return cudart.cuCtxGetCurrent(context);
    }

    @Benchmark
    @Row("A `BytePointer` that C re-points")
    public int textOut() {
        return cudart.cuGetErrorName(0, message);
    }

    @Benchmark
    @Row("A `BytePointer` as text")
    public int textIn() {
        return cudart.cuModuleGetFunction(function, module, text);
    }

    @Benchmark
    @Row("A `String` that is not ASCII")
    public int wideString() {
        return cudart.cuModuleGetFunction(function, module, "gr\u00f6\u00dfe_\u884c\u5217_kernel");
    }

    @Benchmark
    @Row("An 8-byte struct by value")
    public int smallStruct() {
        return cudart.cuMemPrefetchAsync(4096, 16, location, 0, stream);
    }

    @Benchmark
    @Row("A 64-byte struct by value")
    public int largeStruct() {
        return cudart.cuIpcOpenMemHandle(address, handle, 0);
    }

    @Benchmark
    @Row("NPP's size and context by value")
    public int nppContext(Image image) {
        return nppial.nppiAdd_8u_C1RSfs_Ctx(
                image.pixels, 4, image.pixels, 4, image.pixels, 4, image.size, 0, image.context);
    }

    @Benchmark
    @Row("NPP's size and context by value, with three arrays")
    public int nppArrays(Image image) {
        return nppial.nppiAdd_8u_C1RSfs_Ctx(image.in, 4, image.in, 4, image.out, 4, image.size, 0, image.context);
    }

    @Benchmark
    @Row("33 arguments")
    @SuppressWarnings("deprecation")
    public int manyArguments() {
        return cudnn.cudnnNormalizationBackward(cudnnHandle, 0, 0, 0, data, data, data, data, tensor, data, tensor,
                data, tensor, data, tensor, data, tensor, data, tensor, data, data, data, data, 1e-5, tensor, data,
                data, activation, data, 64, data, 64, ++n);
    }
}
