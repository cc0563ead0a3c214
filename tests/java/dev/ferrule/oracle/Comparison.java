package dev.ferrule.oracle;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.support.Jvm;
import dev.ferrule.support.Project;
import dev.ferrule.support.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A {@link Transcript} under upstream's natives and under Ferrule's, by key. */
record Comparison(Map<String, String> upstream, Map<String, String> ferrule) {
    private static final int SHOWN = 10;

    /** A line on which the two disagree. */
    record Difference(String key, String upstream, String ferrule) {
        @Override
        public String toString() {
            return key + "\n  upstream " + upstream + "\n  Ferrule  " + ferrule;
        }
    }

    static Comparison of(Scenario transcript) {
        return of(transcript, Jvm.ferrule(), 0xa5);
    }

    /** Upstream's malloc gives zeros, since it leaves padding as it comes. Ours gives {@code freshByte}s. */
    static Comparison of(Scenario transcript, Jvm ours, int freshByte) {
        RecordingLibraries.build();
        CompletableFuture<Map<String, String>> theirs =
                CompletableFuture.supplyAsync(() -> run(transcript, Jvm.upstream(), 0x00));
        Map<String, String> ferrule = run(transcript, ours, freshByte);
        return new Comparison(theirs.join(), ferrule);
    }

    List<Difference> differences() {
        assertFalse(upstream.isEmpty(), "nothing was compared");
        assertEquals(upstream.keySet(), ferrule.keySet());
        return upstream.keySet().stream().filter(key -> !upstream.get(key).equals(ferrule.get(key)))
                .map(key -> new Difference(key, upstream.get(key), ferrule.get(key))).toList();
    }

    /** Fails unless each difference is one of these faults and, on the newest line, each fault is seen. */
    void assertSameBut(Fault... faults) throws IOException {
        List<Difference> all = differences();
        List<String> unexplained = new ArrayList<>();
        all.stream().filter(difference -> List.of(faults).stream().noneMatch(fault -> fault.explains(difference)))
                .forEach(difference -> unexplained.add(difference.toString()));
        if (!unexplained.isEmpty()) {
            Path report = Files.write(Project.scratch("differences").resolve("all.txt"), unexplained);
            throw new AssertionError(unexplained.size() + " of " + upstream.size() + " lines differ (" + report + "):\n"
                    + String.join("\n", unexplained.subList(0, Math.min(SHOWN, unexplained.size()))));
        }
        boolean isOlderLine = !Project.LINE.equals(Project.DEFAULT_LINE);
        for (Fault fault : faults) {
            boolean isExpected = !isOlderLine && fault.isOnThisPlatform();
            assertTrue(!isExpected || all.stream().anyMatch(fault::explains), "not seen: " + fault);
        }
    }

    private static Map<String, String> run(Scenario transcript, Jvm jvm, int freshByte) {
        String out = jvm.libraries(RecordingLibraries.FOLDER).timeout(Duration.ofMinutes(15))
                .env("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0:glibc.malloc.perturb=" + (freshByte ^ 0xff))
                .run(transcript).out();
        Map<String, String> lines = new LinkedHashMap<>();
        out.lines().map(line -> line.split("\t", 2)).forEach(parts -> lines.put(parts[0], parts[1]));
        return lines;
    }
}
