package dev.ferrule.oracle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.ferrule.oracle.Natives.Kind;
import dev.ferrule.support.Jvm;
import dev.ferrule.support.Project;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Each native of the CUDA classes does what upstream's does, as C sees it and as Java sees it. */
class EveryNativeTest {
    @Test
    void functions() throws IOException {
        compare(Kind.FUNCTION).assertSameBut(Fault.RESET_DEBUG_INIT, Fault.ATTACH_FLAGS, Fault.DEVICE_MEMORY_AS_ARRAY,
                Fault.WRONG_BUFFER_CLASS, Fault.FUSED_ARITHMETIC);
    }

    @Test
    void members() throws IOException {
        compare(Kind.MEMBER).assertSameBut(Fault.STORED_TEMPORARY, Fault.TAIL_PADDING);
    }

    @Test
    void allocators() throws IOException {
        compare(Kind.ALLOCATOR).assertSameBut();
    }

    /** An array has only what constructors write, so both sides start from zeros. */
    @Test
    void arrayAllocators() throws IOException {
        Comparison.of(() -> Transcript.calls(Kind.ARRAY_ALLOCATOR, ".*"), Jvm.ferrule(), 0).assertSameBut();
    }

    @Test
    void constants() throws IOException {
        compare(Kind.CONSTANT).assertSameBut();
    }

    @Test
    void sizesAndOffsets() throws IOException {
        Comparison.of(Transcript::layouts).assertSameBut(Fault.UNREGISTERED_SIZE);
    }

    @Test
    void callbacksFromC() throws IOException {
        Path overrides = Callbacks.compileOverrides();
        String folder = overrides.toString();
        Comparison.of(() -> Callbacks.transcript(Path.of(folder))).assertSameBut();
    }

    /** The model's callee is a string in the library, so changing it there needs no second build. */
    @Test
    void oneWrongModelEntryIsFound() throws IOException {
        String library = Files.readString(Project.library(), StandardCharsets.ISO_8859_1);
        // The exports have the name too, after that of their class.
        String broken = library.replaceAll("(?<!cufft_)cufftExecR2C", "cufftExecC2R");
        assertFalse(broken.equals(library));
        Path folder = Project.scratch("broken");
        Files.writeString(folder.resolve("libferrule.so"), broken, StandardCharsets.ISO_8859_1);

        Jvm jvm = Jvm.bare().property("java.library.path", folder.toString());
        List<Comparison.Difference> found =
                Comparison.of(() -> Transcript.calls(Kind.FUNCTION, "cufft"), jvm, 0).differences();
        assertEquals(Set.of("cufft.cufftExecR2C"),
                found.stream().map(difference -> difference.key().split("\\(")[0]).collect(Collectors.toSet()));
    }

    private static Comparison compare(Kind kind) {
        return Comparison.of(() -> Transcript.calls(kind, ".*"));
    }
}
