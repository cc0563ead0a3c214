package dev.ferrule.cxx;

import static dev.ferrule.harness.Expect.refused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import org.bytedeco.cuda.global.nvcomp;
import org.bytedeco.cuda.nvcomp.CompressionConfig;
import org.bytedeco.cuda.nvcomp.LZ4Manager;
import org.bytedeco.cuda.nvcomp.nvcompManagerBase;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.javacpp.SizeTPointer;
import org.junit.jupiter.api.Test;

/** C++ objects are destroyed once, and what would crash C++ is refused. */
class ObjectsTest {
    @Test
    void closingRunsEveryDestructorOnce() {
        Managers.standIn(Jvm.ferrule()).run(() -> {
            try (PointerScope scope = new PointerScope()) {
                nvcompManagerBase shared = nvcomp.create_manager(new byte[1]);
                LZ4Manager manager = new LZ4Manager(1);
                CompressionConfig one = manager.configure_compression(5);
                CompressionConfig three = shared.configure_compression(new SizeTPointer(1, 2, 3));
                manager.configure_decompression(new byte[1], 3);
                manager.configure_decompression(one);
                assertEquals(2 + 1 + 3 + 3 + 1, Managers.liveObjects());
                scope.detach(three);
                three.close();
                assertEquals(2 + 1 + 3 + 1, Managers.liveObjects());
            }
            assertEquals(0, Managers.liveObjects());
        });
    }

    /** Microsoft's library allocates a large vector in another way than a small one. */
    @Test
    void aLargeVectorIsReadAndFreed() {
        Jvm.assertSameOutput(Managers::standIn, () -> {
            LZ4Manager manager = new LZ4Manager(1);
            for (int count : new int[] {511, 512, 5000}) {
                try (SizeTPointer sizes = manager.get_compressed_output_size(new BytePointer(new byte[1]), count)) {
                    assertEquals(count, sizes.limit());
                    assertEquals(11, sizes.get(count - 1));
                }
            }
        });
    }

    @Test
    void anEmptyResultIsNull() {
        Managers.standIn(Jvm.ferrule()).run(() -> {
            LZ4Manager manager = new LZ4Manager(1);
            assertNull(manager.configure_compression(new SizeTPointer(2).position(2)));
            assertNull(manager.configure_compression(new SizeTPointer()));
            assertNull(manager.get_compressed_output_size(new byte[1], 0));
            assertNull(nvcomp.create_manager((BytePointer) null));
        });
    }

    @Test
    void anExceptionKeepsItsTextAndLeavesNothingBehind() {
        Managers.standIn(Jvm.ferrule()).run(() -> {
            LZ4Manager manager = new LZ4Manager(1);
            SizeTPointer sizes = new SizeTPointer(1, 2);
            long bytes = Pointer.totalBytes();
            Managers.then(Managers.Ending.THROW_EXCEPTION);
            String text = "no r\u00e9sultat";
            refused(RuntimeException.class, "LZ4Manager.allocate", () -> new LZ4Manager(1), text);
            refused(RuntimeException.class, "nvcomp.create_manager", () -> nvcomp.create_manager(new byte[1]), text);
            refused(RuntimeException.class, "PimplManager.configure_compression",
                    () -> manager.configure_compression(sizes), text);
            assertEquals(1, Managers.liveObjects());
            assertEquals(bytes, Pointer.totalBytes());
            Managers.then(Managers.Ending.RETURN);
            assertEquals(5, manager.configure_compression(5).num_chunks());
        });
    }

    @Test
    void badVectorsAndReceiversAreRefused() {
        Managers.standIn(Jvm.ferrule()).run(() -> {
            LZ4Manager manager = new LZ4Manager(1);
            String method = "PimplManager.configure_compression";
            refused(NullPointerException.class, method, () -> manager.configure_compression(null), "argument 0");
            refused(IndexOutOfBoundsException.class, method,
                    () -> manager.configure_compression(new SizeTPointer(4).limit(1).position(2)), "limit 1");
            refused(IndexOutOfBoundsException.class, method,
                    () -> manager.configure_compression(new SizeTPointer(4).limit(5)), "allocation of 32 bytes");
            CompressionConfig two = manager.configure_compression(new SizeTPointer(1, 2));
            refused(IndexOutOfBoundsException.class, "CompressionConfig.num_chunks",
                    two.<CompressionConfig>position(2)::num_chunks);
            refused(NullPointerException.class, method, () -> manager.<LZ4Manager>zero().configure_compression(1),
                    "no implementation");
            manager.close();
            refused(NullPointerException.class, method, () -> manager.configure_compression(1), "address is NULL");
        });
    }

    @Test
    void theBareCoreFindsTheBridgeBesideItOrSaysThatItIsMissing() throws Exception {
        Managers.standIn(Jvm.bare())
                .run(() -> assertEquals(5, new LZ4Manager(1).configure_compression(5).num_chunks()));

        Path folder = Project.scratch("core-alone");
        Files.copy(Project.library(), folder.resolve(Project.fileName("ferrule")));
        Managers.standIn(Jvm.bare()).property("java.library.path", Project.spell(folder)).run(() -> {
            String message = assertThrowsExactly(UnsatisfiedLinkError.class, () -> new LZ4Manager(1)).getMessage();
            assertTrue(message.contains(Project.fileName("ferrule_cxx") + " beside " + Project.fileName("ferrule")),
                    message);
        });
    }
}
