package dev.ferrule.bench;

import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs one benchmark in this JVM, and prints each iteration's nanoseconds per operation.
 *
 * <p>JMH's own forks all share one class path and one environment. Ours differ in both.
 */
public final class Fork {
    static final int ITERATION_MILLIS = 50;

    private Fork() {}

    /** Takes {@code Class.method}, threads, warm-up iterations, measured iterations and, if it has one, the size. */
    public static void main(String[] args) throws RunnerException {
        TimeValue iteration = TimeValue.milliseconds(ITERATION_MILLIS);
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include(Pattern.quote("." + args[0]) + "$")
                .threads(Integer.parseInt(args[1]))
                .warmupIterations(Integer.parseInt(args[2])).warmupTime(iteration)
                .measurementIterations(Integer.parseInt(args[3])).measurementTime(iteration)
                .mode(Mode.AverageTime).timeUnit(TimeUnit.NANOSECONDS)
                .forks(0).shouldFailOnError(true).verbosity(VerboseMode.SILENT);
        if (args.length > 4) {
            options.param("size", args[4]);
        }
        for (IterationResult result : new Runner(options.build()).runSingle().getAggregatedResult()
                .getIterationResults()) {
            Probe.report(result.getPrimaryResult().getScore());
        }
    }
}
