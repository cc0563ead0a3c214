package dev.ferrule.gpu;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cudart.cudaDeviceGetAttribute;
import static org.bytedeco.cuda.global.cudart.cudaGetDeviceCount;
import static org.bytedeco.cuda.global.cudart.cudaGetErrorString;
import static org.bytedeco.cuda.global.cudart.cudaGraphDestroy;
import static org.bytedeco.cuda.global.cudart.cudaGraphExecDestroy;
import static org.bytedeco.cuda.global.cudart.cudaGraphInstantiate;
import static org.bytedeco.cuda.global.cudart.cudaSetDevice;
import static org.bytedeco.cuda.global.cudart.cudaStreamCreate;
import static org.bytedeco.cuda.global.cudart.cudaStreamDestroy;
import static org.bytedeco.cuda.global.cudart.cudaSuccess;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ferrule.examples.Scope;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.bytedeco.cuda.cudart.CUgraphExec_st;
import org.bytedeco.cuda.cudart.CUgraph_st;
import org.bytedeco.cuda.cudart.CUstream_st;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.parallel.Isolated;

/** The base of the tests that need a GPU: each is skipped without one, and otherwise runs inside a {@link Scope}. */
@Isolated
abstract class OnGpu {
    Scope scope;

    @BeforeEach
    void openScope() {
        Library.CUDART.assumeInstalled();
        int status = cudaGetDeviceCount(new int[1]);
        assumeTrue(status == cudaSuccess, () -> "no GPU: " + cudaGetErrorString(status).getString());
        check(cudaSetDevice(0));
        scope = new Scope();
    }

    @AfterEach
    void closeScope() {
        if (scope != null) {
            scope.close();
        }
    }

    /** Returns whole numbers from -8 to 8, the same for each seed, whose sums and products are exact as floats. */
    static float[] smallNumbers(int count, long seed) {
        Random random = new Random(seed);
        return floats(count, i -> random.nextInt(17) - 8);
    }

    static float[] floats(int count, IntToDoubleFunction element) {
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) element.applyAsDouble(i);
        }
        return values;
    }

    /** Returns the product of an m by k and a k by n matrix, each stored column by column. */
    static float[] product(float[] a, float[] b, int m, int n, int k) {
        return floats(m * n, at -> IntStream.range(0, k).mapToDouble(i -> a[i * m + at % m] * b[at / m * k + i]).sum());
    }

    static int deviceAttribute(int attribute) {
        int[] value = {0};
        check(cudaDeviceGetAttribute(value, attribute, 0));
        return value[0];
    }

    final CUstream_st newStream() {
        CUstream_st stream = new CUstream_st();
        check(cudaStreamCreate(stream));
        scope.defer(() -> cudaStreamDestroy(stream));
        return stream;
    }

    /** Makes {@code graph} ready to launch. Both graphs are destroyed with the scope. */
    final CUgraphExec_st instantiate(CUgraph_st graph) {
        scope.defer(() -> cudaGraphDestroy(graph));
        CUgraphExec_st executable = new CUgraphExec_st();
        check(cudaGraphInstantiate(executable, graph, 0));
        scope.defer(() -> cudaGraphExecDestroy(executable));
        return executable;
    }
}
