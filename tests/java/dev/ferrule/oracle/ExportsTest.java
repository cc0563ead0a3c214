package dev.ferrule.oracle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Elf;
import dev.ferrule.harness.Presets;
import dev.ferrule.harness.Project;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;

/** The core exports upstream's JNI symbols: all of them, and no others. */
class ExportsTest {
    @Test
    void theCoreExportsExactlyUpstreamsSymbols() {
        Set<String> upstream = natives(Elf.upstream());
        if (Project.LINE.startsWith("12.") && !Project.WINDOWS) {
            // No class of those lines declares this native, so nothing can call it.
            assertTrue(upstream.remove("Java_org_bytedeco_cuda_global_cupti_cuptiActivityEnableAllocationSource"));
        }
        String core = ".*/" + Project.PLATFORM + "/" + Project.fileName("ferrule");
        Set<String> ours = natives(Elf.inJars(List.of(Project.jar()), core));
        if (Project.LINE.equals("12.6") && !Project.WINDOWS) {
            putNvtxRight(upstream, ours);
        }
        assertEquals(List.of(), upstream.stream().filter(symbol -> !ours.contains(symbol)).limit(20).toList(), "lacks");
        assertEquals(List.of(), ours.stream().filter(symbol -> !upstream.contains(symbol)).limit(20).toList(), "adds");

        long declared = Natives.cudaClasses().stream().flatMap(Natives::of).count()
                + Presets.classesBeside(Pointer.class).stream().flatMap(Natives::of).count();
        assertEquals(declared, ours.size(), "the natives that the comparisons find in the class files");
    }

    /** Upstream's classes are from NVTX 1 and its library from NVTX 2, so each has natives that the other lacks. */
    private static void putNvtxRight(Set<String> upstream, Set<String> ours) {
        List<String> undeclared =
                upstream.stream().filter(symbol -> symbol.contains("_nvToolsExt_") && !ours.contains(symbol)).toList();
        assertEquals(42, undeclared.size());
        undeclared.forEach(upstream::remove);
        String message = "Java_org_bytedeco_cuda_nvToolsExt_nvtxEventAttributes_1t_message_1";
        for (String accessor : List.of("ascii__", "ascii__Lorg_bytedeco_javacpp_BytePointer_2",
                "unicode__", "unicode__Lorg_bytedeco_javacpp_CharPointer_2")) {
            assertTrue(upstream.add(message + accessor));
        }
    }

    private static Set<String> natives(List<Elf> libraries) {
        return libraries.stream().flatMap(library -> library.exports().stream())
                .filter(symbol -> symbol.startsWith("Java_org_bytedeco_"))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
