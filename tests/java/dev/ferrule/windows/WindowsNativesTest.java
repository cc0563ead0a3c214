package dev.ferrule.windows;

import static dev.ferrule.harness.Expect.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferrule.harness.Elf;
import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnlyOn;
import dev.ferrule.harness.Project;
import dev.ferrule.harness.StandIn;
import java.util.List;
import java.util.regex.Pattern;
import org.bytedeco.cuda.cudart.CUoccupancyB2DSize;
import org.bytedeco.cuda.cudart.dim3;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIf;

/** What the natives need of Windows, and what they share there with other presets. */
@OnlyOn.Windows
class WindowsNativesTest {
    private static final Pattern PART_OF_WINDOWS =
            Pattern.compile("(?i)(kernel32|ntdll|bcryptprimitives|userenv|ws2_32|api-ms-win-(core|crt)-.*)\\.dll");

    @Test
    void theyImportOnlyWindowsAndItsCRuntime() {
        List<String> needed = Elf.inJars(List.of(Project.jar()), ".*\\.dll").stream()
                .flatMap(library -> library.needed().stream()).distinct().toList();
        assertFalse(needed.isEmpty());
        assertEquals(List.of(), needed.stream().filter(PART_OF_WINDOWS.asMatchPredicate().negate()).toList());
    }

    /** Other presets link their C runtime statically, and its {@code free} gives a block to the process's heap. */
    @Test
    void aPointersMemoryIsABlockOfTheProcessHeap() {
        String file = Project.spell(StandIn.compile("process_heap.c", "heap.dll").resolve("heap.dll"));
        Jvm.ferrule().property("ferrule.cuda", "optional").run(() -> {
            BytePointer bytes = new BytePointer(1234);
            Loader.loadGlobal(file);
            Pointer[] function = {Loader.addressof("size_of_block")};
            new PointerPointer<>(Loader.addressof("block")).put(0, bytes);
            // A block is rounded up, and has room for a zero after its last byte.
            assertEquals(1248, new CUoccupancyB2DSize(new PointerPointer<>(function)).call(0));
        });
    }

    @Test
    void loadGlobalOpensALibraryOrSaysWhyNot() {
        Jvm.ferrule().run(() -> {
            assertNull(Loader.addressof("FDICreate"));
            Loader.loadGlobal("cabinet.dll");
            assertNotNull(Loader.addressof("FDICreate"));
            assertMentions(assertThrows(UnsatisfiedLinkError.class, () -> Loader.loadGlobal("absent.dll")).getMessage(),
                    "absent.dll", "error 126");
        });
    }

    /** Under Wine, upstream cannot tell the size. */
    @Test
    void theProcessSizeFollowsWhatIsTouched() {
        Jvm.ferrule().run(() -> {
            // The first large fill loads classes and starts threads.
            new BytePointer(64 << 20).fill(1).close();
            long before = Pointer.physicalBytes();
            try (BytePointer block = new BytePointer(256 << 20)) {
                block.fill(1);
                assertEquals(before + (256 << 20), Pointer.physicalBytes(), 32 << 20);
            }
            assertEquals(before, Pointer.physicalBytes(), 32 << 20);
        });
    }

    @Test
    void theMachineIsAsUpstreamSeesIt() {
        Jvm.assertSameOutput(jvm -> jvm, () -> System.out.println(List.of(Loader.totalProcessors(),
                Loader.totalCores(), Loader.totalChips(), Pointer.totalPhysicalBytes())));
    }

    /** A program may ask for the devices, and go on without them. */
    @Test
    @DisabledIf("dev.ferrule.harness.OnlyOn#hasPlainRuntime")
    void cuda13sRuntimeLoadsWithNoDriverAsUpstreamsDoes() {
        assertEquals("1\n", Jvm.assertSameOutput(jvm -> jvm, () -> System.out.println(new dim3().x())));
        assertEquals("35\n", Jvm.assertSameOutput(jvm -> jvm.libraries(Project.WHEELS),
                () -> System.out.println(cudart.cudaGetDeviceCount(new int[1]))));
    }
}
