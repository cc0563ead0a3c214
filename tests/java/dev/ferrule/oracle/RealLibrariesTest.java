package dev.ferrule.oracle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.Scenario;
import java.lang.reflect.Method;
import java.nio.DoubleBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.bytedeco.cuda.cublas.cublasLtMatrixLayoutOpaque_t;
import org.bytedeco.cuda.cudnn.cudnnTensorStruct;
import org.bytedeco.cuda.curand.curandGenerator_st;
import org.bytedeco.cuda.cusparse.cusparseMatDescr;
import org.bytedeco.cuda.global.cublas;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.global.cudnn;
import org.bytedeco.cuda.global.curand;
import org.bytedeco.cuda.global.cusparse;
import org.bytedeco.cuda.global.nppist;
import org.bytedeco.cuda.global.nvcomp;
import org.bytedeco.cuda.global.nvrtc;
import org.bytedeco.cuda.nppc.NppStreamContext;
import org.bytedeco.cuda.nppc.NppiSize;
import org.bytedeco.cuda.nvrtc._nvrtcProgram;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What NVIDIA's real libraries can do without a GPU comes out as it does through upstream. */
@Tag("ci")
class RealLibrariesTest {
    @Test
    void nvrtcCompilesTheSameCubin() {
        String printed = same(() -> {
            _nvrtcProgram program = new _nvrtcProgram();
            String source = "#include \"factor.h\"\nextern \"C\" __global__ void scale(float *x) { *x *= FACTOR; }";
            ok(nvrtc.nvrtcCreateProgram(program, new BytePointer(source), new BytePointer("scale.cu"), 1,
                    new PointerPointer<>("#define FACTOR 3"), new PointerPointer<>("factor.h")));
            ok(nvrtc.nvrtcCompileProgram(program, 1, new PointerPointer<>("--gpu-architecture=sm_90")));
            SizeTPointer size = new SizeTPointer(1);
            ok(nvrtc.nvrtcGetCUBINSize(program, size));
            byte[] cubin = new byte[(int) size.get()];
            ok(nvrtc.nvrtcGetCUBIN(program, cubin));
            print(new String(cubin, 1, 3, StandardCharsets.US_ASCII), cubin.length, Arrays.hashCode(cubin));
            ok(nvrtc.nvrtcDestroyProgram(program));
        });
        assertTrue(printed.startsWith("[ELF, "), printed);
    }

    @Test
    void curandGeneratesOnTheHost() {
        String printed = same(() -> {
            curandGenerator_st generator = new curandGenerator_st();
            ok(curand.curandCreateGeneratorHost(generator, curand.CURAND_RNG_PSEUDO_XORWOW));
            ok(curand.curandSetPseudoRandomGeneratorSeed(generator, 42));
            float[] uniform = new float[10_000];
            ok(curand.curandGenerateUniform(generator, uniform, uniform.length));
            double[] normal = new double[6];
            ok(curand.curandGenerateNormalDouble(generator, DoubleBuffer.wrap(normal).position(2), 4, -1.5, 0.25));
            IntPointer directions = new IntPointer();
            ok(curand.curandGetDirectionVectors32(directions, curand.CURAND_DIRECTION_VECTORS_32_JOEKUO6));
            print(uniform[0], Arrays.hashCode(uniform), normal, directions.get(0), directions.get(100));
            ok(curand.curandDestroyGenerator(generator));
        });
        assertTrue(printed.startsWith("[0.070020944, "), printed);
    }

    @Test
    void cublasLtKeepsADescriptorsAttributes() {
        assertEquals("[5, 8, 1099511627776]\n", same(() -> {
            cublasLtMatrixLayoutOpaque_t layout = new cublasLtMatrixLayoutOpaque_t();
            ok(cublas.cublasLtMatrixLayoutInit(layout, cudart.CUDA_R_32F, 3, 5, 7));
            LongPointer stride = new LongPointer(1).put(1L << 40);
            int strideKey = cublas.CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET;
            ok(cublas.cublasLtMatrixLayoutSetAttribute(layout, strideKey, stride, 8));
            LongPointer columns = new LongPointer(1);
            SizeTPointer written = new SizeTPointer(1);
            int columnsKey = cublas.CUBLASLT_MATRIX_LAYOUT_COLS;
            ok(cublas.cublasLtMatrixLayoutGetAttribute(layout, columnsKey, columns, 8, written));
            ok(cublas.cublasLtMatrixLayoutGetAttribute(layout, strideKey, stride.put(0L), 8, written));
            print(columns.get(), written.get(), stride.get());
        }));
    }

    /** By reflection, because the codecs and their options' names differ between lines. */
    @Test
    void nvcompBoundsEachCodecsOutput() {
        String printed = same(() -> {
            List<Method> natives = Natives.of(nvcomp.class).sorted(Comparator.comparing(Natives::label)).toList();
            for (Method query : natives) {
                if (query.getName().endsWith("CompressGetMaxOutputChunkSize")) {
                    Method defaults = natives.stream().filter(constant -> constant.getParameterCount() == 0
                            && constant.getReturnType() == query.getParameterTypes()[1]).findFirst().orElseThrow();
                    SizeTPointer bound = new SizeTPointer(1).put(0);
                    print(query.getName(), query.invoke(null, 65_536L, defaults.invoke(null), bound), bound.get());
                }
            }
        });
        assertTrue(printed.matches("(?s).*LZ4CompressGetMaxOutputChunkSize, 0, 6\\d{4}].*"), printed);
    }

    @Test
    void cudnnSizesATensor() {
        assertEquals("[840]\n", same(() -> {
            cudnnTensorStruct tensor = new cudnnTensorStruct();
            ok(cudnn.cudnnCreateTensorDescriptor(tensor));
            ok(cudnn.cudnnSetTensor4dDescriptor(tensor, cudnn.CUDNN_TENSOR_NCHW, cudnn.CUDNN_DATA_FLOAT, 2, 3, 5, 7));
            SizeTPointer size = new SizeTPointer(1);
            ok(cudnn.cudnnGetTensorSizeInBytes(tensor, size));
            print(size.get());
            ok(cudnn.cudnnDestroyTensorDescriptor(tensor));
        }));
    }

    @Test
    void nppReadsStructsPassedByValue() {
        String printed = same(() -> {
            for (int height : new int[] {480, 48_000}) {
                NppStreamContext context = new NppStreamContext().nMultiProcessorCount(132)
                        .nMaxThreadsPerMultiProcessor(2048).nMaxThreadsPerBlock(1024);
                SizeTPointer size = new SizeTPointer(1);
                ok(nppist.nppiSumGetBufferHostSize_8u_C1R_Ctx(new NppiSize().width(640).height(height), size, context));
                print(size.get());
            }
        });
        assertEquals(2, printed.lines().distinct().count(), printed);
    }

    @Test
    void cusparseKeepsAMatrixType() {
        assertEquals("[true, CUSPARSE_STATUS_INVALID_VALUE]\n", same(() -> {
            cusparseMatDescr matrix = new cusparseMatDescr();
            ok(cusparse.cusparseCreateMatDescr(matrix));
            ok(cusparse.cusparseSetMatType(matrix, cusparse.CUSPARSE_MATRIX_TYPE_SYMMETRIC));
            print(cusparse.cusparseGetMatType(matrix) == cusparse.CUSPARSE_MATRIX_TYPE_SYMMETRIC,
                    cusparse.cusparseGetErrorName(cusparse.cusparseSetMatType(matrix, 99)).getString());
            ok(cusparse.cusparseDestroyMatDescr(matrix));
        }));
    }

    /** Stand-ins have their symbols where upstream's imports say. This holds Ferrule's table to the real files. */
    @Test
    void everyModuleLoadsAgainstTheWheels() {
        same(() -> Natives.cudaClasses().stream().filter(type -> type.getPackageName().endsWith(".global"))
                .forEach(module -> print(module.getSimpleName(), Loader.load(module) != null)));
    }

    private static String same(Scenario scenario) {
        return Jvm.assertSameOutput(Jvm::wheels, scenario);
    }

    private static void ok(int status) {
        assertEquals(0, status);
    }

    private static void print(Object... values) {
        System.out.println(Arrays.deepToString(values));
    }
}
