package dev.ferrule.cxx;

import static dev.ferrule.harness.Expect.refused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Jvm;
import java.util.List;
import org.bytedeco.cuda.nvcomp.CompressionConfig;
import org.bytedeco.cuda.nvcomp.DecompressionConfig;
import org.bytedeco.cuda.nvcomp.LZ4Manager;
import org.junit.jupiter.api.Test;

/** The configs that Java makes itself. CUDA 12.6's nvCOMP has no constructors for that. */
class NewConfigsTest {
    @Test
    void configsAreBuiltMovedAndDestroyed() {
        String printed = Jvm.assertSameOutput(Jvm::wheels, () -> {
            try (CompressionConfig first = new CompressionConfig().num_chunks(3);
                    CompressionConfig moved = new CompressionConfig(first);
                    DecompressionConfig two = new DecompressionConfig(2)) {
                two.position(1).put(new DecompressionConfig(new DecompressionConfig().num_chunks(4)));
                System.out.println(List.of(moved.num_chunks(), two.num_chunks(), two.position(0).num_chunks()));
                System.out.println(List.of(moved.uncompressed_buffer_size(), moved.sizeof(), two.sizeof()));
            }
        });
        assertEquals("[3, 4, 0]", printed.lines().findFirst().orElseThrow());
    }

    @Test
    void aConfigIsMovedFrom() {
        String printed = Jvm.assertSameOutput(Managers::standIn, () -> {
            CompressionConfig first = new LZ4Manager(1).configure_compression(5);
            CompressionConfig second = new CompressionConfig(first);
            CompressionConfig third = new CompressionConfig();
            assertSame(third, third.put(second));
            System.out.println(first.get_status() + " " + second.get_status() + " " + third.get_status().get());
        });
        assertTrue(printed.contains("null null 10000"), printed);
    }

    @Test
    void closingAnArrayDestroysWhatWasMovedIntoIt() {
        Managers.standIn(Jvm.ferrule()).run(() -> {
            LZ4Manager manager = new LZ4Manager(1);
            try (DecompressionConfig two = new DecompressionConfig(2)) {
                try (DecompressionConfig made = manager.configure_decompression(new byte[1])) {
                    two.position(1).put(made);
                }
                assertEquals(2, Managers.liveObjects());
            }
            assertEquals(1, Managers.liveObjects());
            manager.close();
            refused(IllegalArgumentException.class, "DecompressionConfig.allocateArray",
                    () -> new DecompressionConfig(-1), "negative");
        });
    }
}
