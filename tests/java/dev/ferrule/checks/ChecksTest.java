package dev.ferrule.checks;

import static dev.ferrule.examples.Scope.check;
import static dev.ferrule.harness.Expect.assertMentions;
import static dev.ferrule.harness.Expect.refused;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.Project;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.FloatPointer;
import org.bytedeco.javacpp.Pointer;
import org.junit.jupiter.api.Test;

/** The checks of lengths and launches, on a stand-in driver whose device memory the host cannot read. */
class ChecksTest {
    @Test
    void eachCopyNeedsExactlyItsBytes() {
        Saxpy.jvm().run(() -> assertAll(Copies::linear, Copies::pitched, Copies::volumes));
    }

    @Test
    void eachWayToLaunchChecksItsArguments() {
        Saxpy.jvm().run(() -> assertAll(Launches::direct, Launches::nodes));
    }

    @Test
    void eachMistakeIsCaughtOrHarmless() {
        Saxpy.jvm().run(() -> assertAll(Stream.of(SaxpyMistake.values())
                .map(mistake -> () -> assertDoesNotThrow(mistake::make, mistake.name()))));
    }

    @Test
    void correctProgramsRunAsUnderUpstream() {
        if (Project.HAS_PLAIN_RUNTIME) {
            // Upstream frees what a table's own Java array does not hold, so nothing may be collected.
            Saxpy.withStandIn(Jvm.upstream()).option("-Xmn256m").run(CorrectProgram.class);
        }
        Saxpy.jvm().run(CorrectProgram.class);
    }

    @Test
    void aSymbolsOffsetDoesNotApplyToTheHost() {
        Saxpy.jvm().run(() -> Saxpy.each(Stream.of(
                Copies.fits("cudaMemcpyToSymbol", 40, "src",
                        (it, host) -> cudart.cudaMemcpyToSymbol(it.x, host, 40, 400, cudart.cudaMemcpyDefault)),
                Copies.fits("cudaMemcpyFromSymbol", 40, "dst",
                        (it, host) -> cudart.cudaMemcpyFromSymbol(host, it.x, 40)))));
    }

    @Test
    void arraysAndBuffersEndAtTheirCapacity() {
        Saxpy.jvm().run(() -> {
            Class<ArrayIndexOutOfBoundsException> type = ArrayIndexOutOfBoundsException.class;
            String method = "cudart.cuDeviceGetName";
            refused(type, method, () -> cudart.cuDeviceGetName(new byte[8], 1 << 20, 0), "has 8 bytes", "1048576");
            // The later of these take the quick path.
            for (int length : new int[] {8, 8, 1, 0}) {
                assertEquals(0, cudart.cuDeviceGetName(new byte[8], length, 0));
            }
            refused(type, method, () -> cudart.cuDeviceGetName(new byte[8], 9, 0), "has 8 bytes", "need 9");
            for (ByteBuffer buffer : List.of(ByteBuffer.allocate(12), ByteBuffer.allocateDirect(12))) {
                assertEquals(0, cudart.cuDeviceGetName(buffer.position(4).limit(5), 8, 0));
                assertEquals(0, cudart.cuDeviceGetName(buffer, -1, 0));
                refused(type, method, () -> cudart.cuDeviceGetName(buffer, 9, 0), "has 8 bytes", "need 9");
            }
        });
    }

    @Test
    void aLonePointerIsATableOfOneEntry() {
        Saxpy.jvm().run(() -> Saxpy.each(Stream.of(it -> refused(IndexOutOfBoundsException.class,
                "cudart.cuLaunchKernel", () -> cudart.cuLaunchKernel(it.function(), 1, 1, 1, 1, 1, 1, 0, null,
                        (Pointer) it.arguments(), null), "before parameter 1", "pass a PointerPointer"))));
    }

    @Test
    void aHandleIsLookedUpAgainAfterAnUnload() {
        Saxpy.jvm().run(() -> Saxpy.each(Stream.of(
                it -> check(Saxpy.launch(it.function("nothing"), Saxpy.table(it.n), null)),
                it -> refused(IndexOutOfBoundsException.class, "cudart.cuLaunchKernel",
                        () -> Saxpy.launch(it.function(), Saxpy.table(it.n), null), "kernel saxpy"))));
    }

    @Test
    void withAnOldDriverDeviceMemoryInTheTableIsStillRefused() {
        Saxpy.jvm("-DOLD_DRIVER").run(() -> {
            Saxpy.each(Stream.of(it -> refused(IllegalArgumentException.class, "cudart.cuLaunchKernel",
                    () -> Saxpy.launch(it.function(), Saxpy.table(it.n, it.a, it.x, it.y), null),
                    "parameter 2 of the kernel is device memory")));
            CorrectProgram.main(new String[0]);
        });
    }

    @Test
    void aWarningIsGivenOnceAndTheCallGoesAhead() {
        String err = Saxpy.jvm().property("ferrule.checks", "warn").run(() -> Saxpy.each(Stream.of(it -> {
            // The C runtime's smallest block has room for the second float.
            FloatPointer host = new FloatPointer(1);
            for (int round = 0; round < 3; round++) {
                check(cudart.cudaMemcpy(host, it.y, 8, cudart.cudaMemcpyDeviceToHost));
            }
            assertEquals(10, host.get());
        }))).err();
        assertEquals(1, err.lines().count(), err);
        assertMentions(err, "cudaMemcpy", "has 4 bytes, but the call's lengths need 8");
    }
}
