package dev.ferrule.discovery;

import static dev.ferrule.discovery.Installs.DRIVER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import dev.ferrule.Ferrule;
import dev.ferrule.Ferrule.Allocation;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.StandIn;
import java.util.List;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;

/** {@code Ferrule.allocations} and {@code ferrule.leaks}. */
class AllocationsTest {
    @Test
    void aBlockIsListedUntilCudaFreesIt() {
        assertEquals("", jvm().run(() -> {
            Pointer freed = allocate(10);
            Pointer closed = allocate(20);
            long address = closed.address();
            assertEquals(2, Ferrule.allocations().size());
            cudart.cudaFree(freed);
            closed.close();
            assertEquals(List.of(List.of(address, 20L, Allocation.Kind.DEVICE, List.of())), Ferrule.allocations()
                    .stream().map(it -> List.of(it.address(), it.size(), it.kind(), it.stack())).toList());
        }).err());
    }

    @Test
    void whatIsLeftAfterTheShutdownHooksIsReportedBySite() {
        String report = jvm().property("ferrule.leaks", "true").run(() -> {
            cudart.cudaMallocHost(new Pointer(), 250);
            assertLinesMatch(List.of(".*cudart.cudaMallocHost\\(Native Method\\)", ".*AllocationsTest.java.*", ">> >>"),
                    Ferrule.allocations().get(0).stack());
            for (int i = 0; i < 3; i++) {
                allocate(100);
            }
            Pointer late = allocate(1000);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> cudart.cudaFree(late)));
        }).err();
        assertLinesMatch(List.of("[ferrule leaks] 300 bytes in 3 device blocks, never freed",
                "\tat org.bytedeco.cuda.global.cudart.cudaMalloc(Native Method)", "\tat .*AllocationsTest.allocate.*",
                ">> the callers >>", "[ferrule leaks] 250 bytes in 1 pinned block, never freed", ">> its stack >>"),
                report.lines().toList());
        assertEquals(2, report.lines().filter(line -> line.startsWith("[")).count(), report);
    }

    private static Pointer allocate(long bytes) {
        Pointer memory = new Pointer();
        cudart.cudaMalloc(memory, bytes);
        return memory;
    }

    private static Jvm jvm() {
        return Jvm.ferrule().libraries(StandIn.linksTo("allocators.c", List.of(DRIVER, Installs.CUDART)));
    }
}
