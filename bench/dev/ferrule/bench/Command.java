package dev.ferrule.bench;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;

/** A child process. */
record Command(List<String> words) {
    /** Returns what it printed, and throws with that if it fails. */
    String run() throws IOException, InterruptedException {
        Process process = new ProcessBuilder(words).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.waitFor() != 0) {
            throw new IOException(this + "\nended with status " + process.exitValue() + ":\n" + output);
        }
        return output;
    }

    /** Runs it, and returns the figures that it reported. */
    List<Double> figures() throws IOException, InterruptedException {
        return run().lines().filter(line -> line.startsWith(Probe.FIGURE))
                .map(line -> Double.valueOf(line.substring(Probe.FIGURE.length())))
                .toList();
    }

    /** As a shell would take it. */
    @Override
    public String toString() {
        return words.stream()
                .map(word -> word.matches("[\\w./:=,+-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }
}
