package dev.ferrule.gpu;

import static dev.ferrule.examples.Scope.check;
import static org.bytedeco.cuda.global.cublas.CUBLAS_OP_N;
import static org.bytedeco.cuda.global.cusolver.cusolverDnCreate;
import static org.bytedeco.cuda.global.cusolver.cusolverDnDestroy;
import static org.bytedeco.cuda.global.cusolver.cusolverDnSgetrf;
import static org.bytedeco.cuda.global.cusolver.cusolverDnSgetrf_bufferSize;
import static org.bytedeco.cuda.global.cusolver.cusolverDnSgetrs;
import static org.bytedeco.cuda.global.cusparse.cusparseCreate;
import static org.bytedeco.cuda.global.cusparse.cusparseDestroy;
import static org.bytedeco.cuda.global.cusparse.cusparseSgtsv2;
import static org.bytedeco.cuda.global.cusparse.cusparseSgtsv2_bufferSizeExt;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.examples.Blas;
import java.util.stream.IntStream;
import org.bytedeco.cuda.cublas.cublasLogCallback;
import org.bytedeco.cuda.cusolver.cusolverDnContext;
import org.bytedeco.cuda.cusparse.cusparseContext;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.junit.jupiter.api.Test;

/** cuBLAS, cuSPARSE and cuSOLVER. The solvers get a right-hand side that the host made from a known solution. */
class LinearAlgebraTest extends OnGpu {
    private static final int SIZE = 24;
    private static final float TOLERANCE = 1e-4f;

    private final float[] solution = smallNumbers(SIZE, 1);

    @Test
    void gemmMultipliesMatrices() {
        Library.CUBLAS.assumeInstalled();
        float[] a = smallNumbers(33 * 20, 2);
        float[] b = smallNumbers(20 * 17, 3);

        assertArrayEquals(product(a, b, 33, 17, 20), Blas.gemm(a, b, 33, 17, 20), TOLERANCE);
    }

    @Test
    void javaLoggerHearsADotProduct() {
        Library.CUBLAS.assumeInstalled();
        StringBuffer log = new StringBuffer();
        Blas.logTo(scope, new cublasLogCallback() {
            @Override
            public void call(BytePointer message) {
                log.append(message.getString());
            }
        });
        float[] x = smallNumbers(777, 4);
        float[] y = smallNumbers(777, 5);

        assertEquals(product(x, y, 1, 1, 777)[0], Blas.dot(x, y));
        assertTrue(log.indexOf("cublasSdot_v2") >= 0 && log.indexOf("val=777") >= 0, log::toString);
    }

    @Test
    void cusparseSolvesATridiagonalSystem() {
        Library.CUSPARSE.assumeInstalled();
        cusparseContext handle = new cusparseContext();
        check(cusparseCreate(handle));
        scope.defer(() -> cusparseDestroy(handle));
        FloatPointer lower = scope.upload(floats(SIZE, i -> i == 0 ? 0 : 1));
        FloatPointer diagonal = scope.upload(floats(SIZE, i -> 5));
        FloatPointer upper = scope.upload(floats(SIZE, i -> i == SIZE - 1 ? 0 : 2));
        FloatPointer b = scope.upload(floats(SIZE,
                i -> (i == 0 ? 0 : solution[i - 1]) + 5 * solution[i] + (i == SIZE - 1 ? 0 : 2 * solution[i + 1])));

        SizeTPointer workBytes = new SizeTPointer(1);
        check(cusparseSgtsv2_bufferSizeExt(handle, SIZE, 1, lower, diagonal, upper, b, SIZE, workBytes));
        check(cusparseSgtsv2(handle, SIZE, 1, lower, diagonal, upper, b, SIZE, scope.allocate(workBytes.get())));

        assertArrayEquals(solution, scope.downloadFloats(b, SIZE), TOLERANCE);
    }

    @Test
    void cusolverSolvesADenseSystem() {
        Library.CUSOLVER.assumeInstalled();
        cusolverDnContext handle = new cusolverDnContext();
        check(cusolverDnCreate(handle));
        scope.defer(() -> cusolverDnDestroy(handle));
        float[] matrix = smallNumbers(SIZE * SIZE, 6);
        // A heavy anti-diagonal keeps the system well conditioned, and makes the solver exchange rows.
        IntStream.range(0, SIZE).forEach(column -> matrix[column * SIZE + SIZE - 1 - column] = 200);
        FloatPointer a = scope.upload(matrix);
        FloatPointer b = scope.upload(product(matrix, solution, SIZE, 1, SIZE));

        IntPointer workLength = new IntPointer(1);
        check(cusolverDnSgetrf_bufferSize(handle, SIZE, SIZE, a, SIZE, workLength));
        FloatPointer work = scope.upload(new float[workLength.get()]);
        IntPointer pivots = new IntPointer(scope.allocate(SIZE * Integer.BYTES));
        IntPointer info = new IntPointer(scope.allocate(Integer.BYTES));
        check(cusolverDnSgetrf(handle, SIZE, SIZE, a, SIZE, work, pivots, info));
        check(cusolverDnSgetrs(handle, CUBLAS_OP_N, SIZE, 1, a, SIZE, pivots, b, SIZE, info));

        assertArrayEquals(solution, scope.downloadFloats(b, SIZE), TOLERANCE);
    }
}
