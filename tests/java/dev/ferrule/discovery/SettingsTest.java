package dev.ferrule.discovery;

import static dev.ferrule.discovery.Installs.CUDART;
import static dev.ferrule.discovery.Installs.DRIVER;
import static dev.ferrule.discovery.Installs.LIBRARY_PATH;
import static dev.ferrule.discovery.Installs.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnlyOn;
import dev.ferrule.harness.Outcome;
import dev.ferrule.harness.Project;
import java.util.List;
import org.bytedeco.cuda.cudart.dim3;
import org.bytedeco.cuda.global.cudart;
import org.bytedeco.javacpp.IntPointer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How settings are given, and what {@code ferrule.log} shows. */
class SettingsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', value = {
        "cuda | required, optional", "log | off, error, warn, info, debug, trace", "exceptions | true, false",
        "leaks | true, false"})
    void aWrongValueIsRefusedWithThoseAllowed(String name, String allowed) {
        Outcome outcome = Jvm.ferrule().wheels().property("ferrule." + name, "yes").attempt(() -> new dim3().x());
        assertNotEquals(0, outcome.status());
        assertSays(outcome.err(), "ferrule." + name + " is \"yes\"; the values allowed are " + allowed);
    }

    @Test
    void theRefusalIsSeenByAProgramThatStartsWithAPointer() {
        Outcome outcome = Jvm.ferrule().env("FERRULE_CUDA", "no").attempt(() -> new IntPointer(1L).put(1));
        assertNotEquals(0, outcome.status());
        assertSays(outcome.err(), "FERRULE_CUDA is \"no\"");
    }

    @Test
    void aPropertyBeatsAVariable() {
        Jvm jvm = Jvm.ferrule().env("FERRULE_CUDA", "OPTIONAL").env("FERRULE_LOG", "debug");
        assertEquals("", jvm.property("ferrule.log", "Off").run(() -> assertEquals(1, new dim3().x())).err());
    }

    @Test
    void nothingIsLoggedByDefault() {
        assertEquals("", Jvm.ferrule().wheels().run(SettingsTest::call).err());
    }

    @Test
    void debugShowsTheSearchAndNoCall() {
        String log = Jvm.ferrule().wheels().property("ferrule.log", "debug").run(SettingsTest::call).err();
        assertSays(log, "[ferrule debug] " + CUDART + ": ", Project.spell(Project.WHEELS.resolve(CUDART)),
                DRIVER + ": " + LIBRARY_PATH + " " + Project.spell(Project.WHEELS) + ": no such file");
        assertFalse(log.contains("cudaSetDevice"), log);
    }

    @Test
    void traceShowsEachCallOnOneLineBeforeItAndOneAfter() {
        String log = Jvm.ferrule().wheels().env("FERRULE_LOG", "TRACE").run(SettingsTest::call).err();
        assertLinesMatch(List.of(
                "cudaSetDevice\\(device=7\\) on thread \"main\" at .*SettingsTest.call\\(SettingsTest.java:\\d+\\)",
                "cudaSetDevice\\(device=7\\) = cudaErrorInsufficientDriver \\(35\\) in [\\d.]+.?s on thread \"main\"",
                ">> 2 >>"), traced(log));
        assertSays(log, "pciBusId=\"one\\n[ferrule warn] two\\u{1b}[2J\"");
        assertTrue(log.lines().allMatch(line -> line.matches("\\[ferrule (debug].*|trace] cuda.*)")), log);
    }

    @Test
    @OnlyOn.PlainRuntime
    void traceShowsOutputsAndEnumsOfTheFunctionsChosen() {
        String log = Jvm.ferrule().wheels().property("ferrule.log", "trace:*RuntimeGetV*,cudaMemcp?").run(() -> {
            call();
            cudart.cudaRuntimeGetVersion(new int[1]);
            cudart.cudaRuntimeGetVersion(new IntPointer(1));
            cudart.cudaMemcpy(null, null, 8, cudart.cudaMemcpyDeviceToHost);
        }).err();
        String entry = "cudaRuntimeGetVersion\\(runtimeVersion=0x\\w+\\) on .*";
        String exit = "cudaRuntimeGetVersion\\(runtimeVersion=0x\\w+ -> 1\\d0\\d0\\) = cudaSuccess .*";
        String copy = "cudaMemcpy\\(dst=NULL, src=NULL, count=8, kind=cudaMemcpyDeviceToHost\\) .*";
        assertLinesMatch(List.of(entry, exit, entry, exit, copy, copy), traced(log));
    }

    private static List<String> traced(String log) {
        String prefix = "[ferrule trace] ";
        return log.lines().filter(line -> line.startsWith(prefix)).map(line -> line.replace(prefix, "")).toList();
    }

    private static void call() {
        cudart.cudaSetDevice(7);
        cudart.cudaDeviceGetByPCIBusId(new int[1], "one\n[ferrule warn] two\u001b[2J");
    }
}
