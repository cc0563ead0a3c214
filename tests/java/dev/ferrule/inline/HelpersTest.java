package dev.ferrule.inline;

import static org.bytedeco.cuda.global.cublas.cublasMigrateComputeType;
import static org.bytedeco.cuda.global.cudart.CUDA_R_32F;
import static org.bytedeco.cuda.global.cudart.__internal_float2half;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.StandIn;
import java.nio.IntBuffer;
import java.util.List;
import org.bytedeco.cuda.cublas.cublasContext;
import org.bytedeco.cuda.cudart.__half;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.IntPointer;
import org.junit.jupiter.api.Test;

/** The inline functions that return text, call a library or have outputs. */
class HelpersTest {
    @Test
    void computeTypesMigrateAsUpstreamsDo() {
        String out = Jvm.assertSameOutput(HelpersTest::withMathModes, () -> {
            printMigrations("no handle", null);
            for (int mode = 0; mode < 36; mode++) {
                try (IntPointer state = new IntPointer(1L).put(mode)) {
                    printMigrations("mode " + mode, new cublasContext(state));
                }
            }
        });
        assertTrue(out.contains("mode 18, type 0: [0, 69, 0, 69, 0, 69]"), "pedantic math was never seen");
    }

    @Test
    void nullOutputsAreRefused() {
        withMathModes(Jvm.ferrule()).run(() -> {
            int[] sign = {7};
            assertThrows(NullPointerException.class, () -> __internal_float2half(-1, sign, null));
            assertEquals(7, sign[0]);
            try (IntPointer state = new IntPointer(1L).put(0)) {
                cublasContext handle = new cublasContext(state);
                assertThrows(NullPointerException.class,
                        () -> cublasMigrateComputeType(handle, CUDA_R_32F, (int[]) null));
            }
        });
    }

    @Test
    void aMisalignedReceiverIsRefused() {
        Jvm.ferrule().wheels().run(() -> {
            try (BytePointer bytes = new BytePointer(new byte[4])) {
                assertThrows(IllegalArgumentException.class, () -> new __half(bytes.getPointer(1)).put(1f));
                assertEquals(0, bytes.getInt());
                assertEquals(1f, new __half(bytes.getPointer(2)).put(1f).asFloat());
            }
        });
    }

    private static Jvm withMathModes(Jvm jvm) {
        return jvm.libraries(StandIn.compile("math_mode.c", StandIn.soname("cublas"))).wheels();
    }

    private static void printMigrations(String label, cublasContext handle) {
        for (int type = -1; type < 36; type++) {
            IntPointer pointer = new IntPointer(1L).put(-1);
            IntBuffer buffer = IntBuffer.wrap(new int[] {-1});
            int[] array = {-1};
            System.out.println(label + ", type " + type + ": " + List.of(
                    cublasMigrateComputeType(handle, type, pointer), pointer.get(),
                    cublasMigrateComputeType(handle, type, buffer), buffer.get(0),
                    cublasMigrateComputeType(handle, type, array), array[0]));
        }
    }
}
