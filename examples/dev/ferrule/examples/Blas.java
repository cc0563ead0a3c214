package dev.ferrule.examples;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cublas.CUBLAS_OP_N;
import static org.bytedeco.cuda.global.cublas.cublasCreate_v2;
import static org.bytedeco.cuda.global.cublas.cublasDestroy_v2;
import static org.bytedeco.cuda.global.cublas.cublasLoggerConfigure;
import static org.bytedeco.cuda.global.cublas.cublasSdot_v2;
import static org.bytedeco.cuda.global.cublas.cublasSetLoggerCallback;
import static org.bytedeco.cuda.global.cublas.cublasSgemm_v2;

import java.util.Arrays;
import org.bytedeco.cuda.cublas.cublasContext;
import org.bytedeco.cuda.cublas.cublasLogCallback;
import org.bytedeco.javacpp.FloatPointer;

/** Multiplies matrices and vectors with cuBLAS, and lets a Java logger hear its calls. */
public final class Blas {
    private Blas() {
    }

    public static void main(String[] args) {
        System.out.println(Arrays.toString(gemm(new float[] {1, 2, 3, 4}, new float[] {5, 6, 7, 8}, 2, 2, 2)));
    }

    /** Returns the product of {@code a}, m by k, and {@code b}, k by n. Each matrix is stored column by column. */
    public static float[] gemm(float[] a, float[] b, int m, int n, int k) {
        try (Scope scope = new Scope()) {
            FloatPointer alpha = new FloatPointer(1).put(1);
            FloatPointer beta = new FloatPointer(1).put(0);
            FloatPointer c = new FloatPointer(scope.allocate((long) m * n * Float.BYTES));
            check(cublasSgemm_v2(handle(scope), CUBLAS_OP_N, CUBLAS_OP_N, m, n, k,
                    alpha, scope.upload(a), m, scope.upload(b), k, beta, c, m));
            return scope.downloadFloats(c, m * n);
        }
    }

    /** Returns the dot product of two vectors. */
    public static float dot(float[] x, float[] y) {
        try (Scope scope = new Scope()) {
            FloatPointer result = new FloatPointer(1);
            check(cublasSdot_v2(handle(scope), x.length, scope.upload(x), 1, scope.upload(y), 1, result));
            return result.get();
        }
    }

    /** Has cuBLAS describe each of its calls to {@code logger}, until the scope closes. */
    public static void logTo(Scope scope, cublasLogCallback logger) {
        check(cublasLoggerConfigure(1, 0, 0, (String) null));
        scope.defer(() -> cublasLoggerConfigure(0, 0, 0, (String) null));
        check(cublasSetLoggerCallback(logger));
        scope.defer(() -> cublasSetLoggerCallback(null));
    }

    private static cublasContext handle(Scope scope) {
        cublasContext handle = new cublasContext();
        check(cublasCreate_v2(handle));
        scope.defer(() -> cublasDestroy_v2(handle));
        return handle;
    }
}
