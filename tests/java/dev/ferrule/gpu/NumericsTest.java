package dev.ferrule.gpu;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cudnn.CUDNN_DATA_FLOAT;
import static org.bytedeco.cuda.global.cudnn.CUDNN_SOFTMAX_ACCURATE;
import static org.bytedeco.cuda.global.cudnn.CUDNN_SOFTMAX_MODE_CHANNEL;
import static org.bytedeco.cuda.global.cudnn.CUDNN_TENSOR_NCHW;
import static org.bytedeco.cuda.global.cudnn.cudnnCreate;
import static org.bytedeco.cuda.global.cudnn.cudnnCreateTensorDescriptor;
import static org.bytedeco.cuda.global.cudnn.cudnnDestroy;
import static org.bytedeco.cuda.global.cudnn.cudnnDestroyTensorDescriptor;
import static org.bytedeco.cuda.global.cudnn.cudnnSetTensor4dDescriptor;
import static org.bytedeco.cuda.global.cudnn.cudnnSoftmaxForward;
import static org.bytedeco.cuda.global.cufft.CUFFT_R2C;
import static org.bytedeco.cuda.global.cufft.cufftDestroy;
import static org.bytedeco.cuda.global.cufft.cufftExecR2C;
import static org.bytedeco.cuda.global.cufft.cufftPlan1d;
import static org.bytedeco.cuda.global.curand.CURAND_RNG_PSEUDO_XORWOW;
import static org.bytedeco.cuda.global.curand.curandCreateGenerator;
import static org.bytedeco.cuda.global.curand.curandCreateGeneratorHost;
import static org.bytedeco.cuda.global.curand.curandDestroyGenerator;
import static org.bytedeco.cuda.global.curand.curandGenerate;
import static org.bytedeco.cuda.global.curand.curandSetPseudoRandomGeneratorSeed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.bytedeco.cuda.cudart.float2;
import org.bytedeco.cuda.cudnn.cudnnContext;
import org.bytedeco.cuda.cudnn.cudnnTensorStruct;
import org.bytedeco.cuda.curand.curandGenerator_st;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;

/** cuFFT, cuRAND and cuDNN. */
class NumericsTest extends OnGpu {
    @Test
    void cufftAgreesWithTheDefinitionOfTheTransform() {
        Library.CUFFT.assumeInstalled();
        int length = 60;
        int bins = length / 2 + 1;
        float[] signal = smallNumbers(length, 1);
        int[] plan = {0};
        check(cufftPlan1d(plan, length, CUFFT_R2C, 1));
        scope.defer(() -> cufftDestroy(plan[0]));
        float2 spectrum = new float2(scope.allocate(2 * bins * Float.BYTES));

        check(cufftExecR2C(plan[0], scope.upload(signal), spectrum));

        float[] expected = floats(2 * bins, part -> IntStream.range(0, length).mapToDouble(time -> {
            double angle = -2 * Math.PI * (part / 2) * time / length;
            return signal[time] * (part % 2 == 0 ? Math.cos(angle) : Math.sin(angle));
        }).sum());
        assertArrayEquals(expected, scope.downloadFloats(spectrum, 2 * bins), 1e-3f);
    }

    @Test
    void curandDrawsWhatItsHostGeneratorDraws() {
        Library.CURAND.assumeInstalled();
        int[] expected = new int[1000];
        check(curandGenerate(generator(it -> curandCreateGeneratorHost(it, CURAND_RNG_PSEUDO_XORWOW)), expected, 1000));
        IntPointer drawn = new IntPointer(scope.allocate(1000 * Integer.BYTES));

        check(curandGenerate(generator(it -> curandCreateGenerator(it, CURAND_RNG_PSEUDO_XORWOW)), drawn, 1000));

        assertEquals(1000, Arrays.stream(expected).distinct().count());
        assertArrayEquals(expected, scope.downloadInts(drawn, 1000));
    }

    @Test
    void cudnnComputesASoftmax() {
        Library.CUDNN.assumeInstalled();
        int rows = 3;
        int classes = 10;
        cudnnContext handle = new cudnnContext();
        check(cudnnCreate(handle));
        scope.defer(() -> cudnnDestroy(handle));
        cudnnTensorStruct shape = new cudnnTensorStruct();
        check(cudnnCreateTensorDescriptor(shape));
        scope.defer(() -> cudnnDestroyTensorDescriptor(shape));
        check(cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, rows, classes, 1, 1));
        float[] x = smallNumbers(rows * classes, 2);
        Pointer y = scope.allocate(x.length * Float.BYTES);

        check(cudnnSoftmaxForward(handle, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_CHANNEL,
                new FloatPointer(1).put(1), shape, scope.upload(x), new FloatPointer(1).put(0), shape, y));

        float[] sums = floats(rows,
                row -> IntStream.range(0, classes).mapToDouble(i -> Math.exp(x[row * classes + i])).sum());
        float[] expected = floats(x.length, i -> Math.exp(x[i]) / sums[i / classes]);
        assertArrayEquals(expected, scope.downloadFloats(y, x.length), 1e-5f);
    }

    private curandGenerator_st generator(ToIntFunction<curandGenerator_st> create) {
        curandGenerator_st generator = new curandGenerator_st();
        check(create.applyAsInt(generator));
        scope.defer(() -> curandDestroyGenerator(generator));
        check(curandSetPseudoRandomGeneratorSeed(generator, 42));
        return generator;
    }
}
