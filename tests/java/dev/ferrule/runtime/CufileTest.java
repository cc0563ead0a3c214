package dev.ferrule.runtime;

import static dev.ferrule.harness.Expect.assertMentions;
import static dev.ferrule.harness.Expect.assertView;
import static org.bytedeco.cuda.global.cufile.cufileop_status_error;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.CudaException;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnBoth;
import dev.ferrule.harness.OnlyOn;
import dev.ferrule.harness.StandIn;
import dev.ferrule.harness.With;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.bytedeco.cuda.cufile.CUfileFSOps_t;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.cuda.global.cufile;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;

/** What only cuFile has. Windows and CUDA 12.6 lack that module. */
@OnlyOn.Linux
class CufileTest {
    @Test
    void aStatusIsReturnedByValue() {
        String printed = Jvm.assertSameOutput(Jvm::wheels, () -> {
            int[] version = new int[1];
            System.out.println(List.of(cufile.cuFileGetVersion(version).err(), version[0]));
        });
        assertTrue(printed.matches("\\[0, 1\\d{3}]\n"), printed);
    }

    @Test
    void aStatusIsNamedAsItsConstantIs() {
        Jvm.ferrule().wheels().run(() -> {
            Map<Integer, String> names = new HashMap<>(Map.of(0, "CU_FILE_SUCCESS"));
            for (Field constant : cufile.class.getDeclaredFields()) {
                if (constant.getName().startsWith("CU_FILE_") && constant.get(null) instanceof Integer code
                        && code > 5000 && code < 5100) {
                    names.put(code, constant.getName());
                }
            }
            assertEquals("CU_FILE_INTERNAL_ERROR", names.get(5030));
            IntStream.rangeClosed(-5100, 5100).forEach(status -> {
                BytePointer name = cufileop_status_error(status);
                assertEquals(names.getOrDefault(status, "UNKNOWN"), name.getString());
                assertEquals(-1, name.referenceCount());
            });
        });
    }

    @Test
    void aNegativeCountIsAFailure() {
        Path libraries = StandIn.linksTo("statuses.c", List.copyOf(StandIn.sonames().values()));
        Jvm.ferrule().libraries(libraries).property("ferrule.exceptions", "true").run(() -> {
            IntToLongFunction read = result -> {
                cudart.cudaSetDevice(result);
                return cufile.cuFileRead(null, null, 0, 0, 0);
            };
            assertEquals(cufile.CU_FILE_PERMISSION_DENIED, read.applyAsLong(cufile.CU_FILE_PERMISSION_DENIED));
            assertEquals("CU_FILE_PERMISSION_DENIED", assertThrows(CudaException.class,
                    () -> read.applyAsLong(-cufile.CU_FILE_PERMISSION_DENIED)).getName());
            assertMentions(assertThrows(CudaException.class, () -> read.applyAsLong(-1)).getMessage(), "(os error 9)");
        });
    }

    @OnBoth
    @With(cuda = With.Cuda.WHEELS)
    void aPointerThatACallbackReturnsGivesCItsEffectiveAddress() {
        BytePointer name = new BytePointer("_ext4").position(1);
        CUfileFSOps_t.Fs_type_Pointer type = new CUfileFSOps_t.Fs_type_Pointer() {
            @Override
            public BytePointer call(Pointer handle) {
                return handle == null ? null : name;
            }
        };
        CUfileFSOps_t.Fs_type_Pointer throughC = new CUfileFSOps_t.Fs_type_Pointer(type);
        assertView(BytePointer.class, name.address() + 1, throughC.call(name));
        assertNull(throughC.call(null));
    }
}
