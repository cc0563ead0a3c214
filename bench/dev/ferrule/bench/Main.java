package dev.ferrule.bench;

import dev.ferrule.bench.rows.Accessors;
import dev.ferrule.bench.rows.Arguments;
import dev.ferrule.bench.rows.Bulk;
import dev.ferrule.bench.rows.Crowds;
import dev.ferrule.bench.rows.Filling;
import dev.ferrule.bench.rows.Floor;
import dev.ferrule.bench.rows.Gpu;
import dev.ferrule.bench.rows.Idioms;
import dev.ferrule.bench.rows.Inline;
import dev.ferrule.bench.rows.Jobs;
import dev.ferrule.bench.rows.Large;
import dev.ferrule.bench.rows.Libc;
import dev.ferrule.bench.rows.Marshalling;
import dev.ferrule.bench.rows.Nvcomp;
import dev.ferrule.bench.rows.Pointers;
import dev.ferrule.bench.rows.Results;
import dev.ferrule.bench.rows.Transfers;
import dev.ferrule.bench.rows.Yardstick;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.openjdk.jmh.util.ListStatistics;

/** Times the chosen rows under each set of natives, back to back, and prints the tables. */
public final class Main {
    private static final int FOREIGN_JDK = 25;
    private static final int FRESH_JVMS = 9;
    private static final int SLOW_JVMS = 3;
    private static final int CROWD_BYTES = 16 << 20;

    private final Settings settings = new Settings();
    private final Jvms jvms = new Jvms(settings);
    private int rowsChosen;
    private boolean failed;

    private Main() throws IOException, InterruptedException {}

    public static void main(String[] args) throws IOException, InterruptedException {
        System.exit(new Main().run() ? 0 : 1);
    }

    /** Returns whether every JVM ran to its end. A missed target is a result, not a failure. */
    private boolean run() throws IOException, InterruptedException {
        int jdk = ask(Suite.CORE, "jdk");
        System.out.printf("JDK %d, %d cores. Median nanoseconds per operation; a ratio above 1 favours Ferrule.%n",
                jdk, Runtime.getRuntime().availableProcessors());

        List<Case> idioms = Case.in(Idioms.class);
        table(Suite.CORE, "The " + idioms.size() + " idioms", idioms, true);
        table(Suite.CORE, "Allocation on one core and on all", idioms.stream()
                .filter(idiom -> idiom.goal() == Goal.LEVEL_TUNED).map(Case::otherThreading).toList(), false);
        table(Suite.CORE, "The floor; the reference is an empty JNI call", Floor.class);
        table(Suite.CORE, "Arrays, strings and native threads", Marshalling.class);
        startUp();

        if (available(Suite.FOREIGN, "needs JDK " + FOREIGN_JDK, () -> jdk >= FOREIGN_JDK)) {
            jvms.compileForeign();
            table(Suite.FOREIGN, "The reference is the JDK's foreign-function API", Yardstick.class);
        }
        memory();
        Condition hasGpu = () -> ask(Suite.GPU, "gpus") > 0;
        if (available(Suite.GPU, "needs a GPU", hasGpu)) {
            table(Suite.GPU, "On a GPU, end to end", Gpu.class);
        }
        if (available(Suite.MOVING, "needs a GPU", hasGpu)) {
            moving();
        }

        table(Suite.WIDE, "Arguments", Arguments.class);
        table(Suite.WIDE, "Large arguments", Large.class);
        table(Suite.WIDE, "Results", Results.class);
        table(Suite.WIDE, "Accessors", Accessors.class);
        table(Suite.WIDE, "Pointers", Pointers.class);
        table(Suite.WIDE, "Bulk copies", Bulk.class);
        table(Suite.WIDE, "The C library", Libc.class);
        table(Suite.WIDE, "Header-inline code and chrono", Inline.class);
        table(Suite.WIDE, "nvCOMP", Nvcomp.class);
        table(Suite.WIDE, "Among many live objects; the reference has none", Crowds.class);

        if (rowsChosen == 0) {
            System.err.println("No row of these suites matches " + settings.rows);
        }
        return rowsChosen > 0 && !failed;
    }

    private void table(Suite suite, String title, Class<?> rows) throws InterruptedException {
        table(suite, title, Case.in(rows), false);
    }

    private void table(Suite suite, String title, List<Case> all, boolean withMean) throws InterruptedException {
        List<Case> rows = all.stream().filter(row -> chosen(suite, row.id())).toList();
        if (rows.isEmpty()) {
            return;
        }
        Set<Contender> columns = EnumSet.noneOf(Contender.class);
        rows.forEach(row -> columns.addAll(row.contenders()));
        Table table = new Table(title, columns);
        List<Map<Contender, Double>> results = new ArrayList<>();
        for (List<Case> batch : suite.movesData() ? List.of(rows) : rows.stream().map(List::of).toList()) {
            measure(suite, batch).forEach((row, figures) -> {
                table.add(row.id(), row.label(), row.goal(), figures);
                results.add(figures);
            });
        }
        if (withMean && rows.size() == all.size()) {
            table.add("", "**Geometric mean**", Goal.LEVEL_TUNED, geometricMeans(results));
        }
    }

    /** Times the rows in one JVM for each contender and round. */
    private Map<Case, Map<Contender, Double>> measure(Suite suite, List<Case> rows) throws InterruptedException {
        Map<String, ListStatistics> samples = new HashMap<>();
        int each = jvms.iterations(suite);
        inTurns(EnumSet.allOf(Contender.class), settings.rounds, contender -> {
            List<String> tasks = rows.stream().filter(row -> row.contenders().contains(contender))
                    .map(row -> row.task(contender)).distinct().toList();
            List<Double> figures = tasks.isEmpty() ? List.of() : figures(jvms.fork(suite, tasks, contender));
            for (int i = 0; i < figures.size(); i++) {
                samples.computeIfAbsent(contender + tasks.get(i / each), key -> new ListStatistics())
                        .addValue(figures.get(i) / (suite.movesData() ? 1000 : 1));
            }
        });
        Map<Case, Map<Contender, Double>> medians = new LinkedHashMap<>();
        for (Case row : rows) {
            medians.put(row, medians(row.contenders(), contender -> samples.get(contender + row.task(contender))));
        }
        return medians;
    }

    private void startUp() throws InterruptedException {
        String first = "From `main` to the first struct and CUDA result, ms, ";
        questions(Suite.STARTUP, "In a fresh JVM", FRESH_JVMS,
                new Question("Startup.warm", first + "warm cache", Goal.NO_WORSE, warm(Suite.STARTUP, "start")),
                new Question("Startup.cold", first + "empty cache", Goal.NO_WORSE, this::cold),
                new Question("Startup.memory", "Resident after loading cudart and cublas, MiB", Goal.NO_WORSE,
                        warm(Suite.STARTUP, "memory")));
    }

    private void memory() throws InterruptedException {
        table(Suite.MEMORY, "Into new memory, in microseconds", withCrowds(Filling.class), false);
        questions(Suite.MEMORY, "Other threads' longest pause during a copy of 1 GiB, in ms", SLOW_JVMS,
                new Question("Pause.safepoint", "At a safepoint", Goal.NO_WORSE_TUNED, warm(Suite.MEMORY, "safepoint")),
                new Question("Pause.allocation", "When allocating", Goal.NO_WORSE_TUNED,
                        warm(Suite.MEMORY, "allocation")));
    }

    private void moving() throws InterruptedException {
        table(Suite.MOVING, "To and from a GPU, in microseconds", withCrowds(Transfers.class), false);
        questions(Suite.MOVING, "The first 256 MiB of a JVM, in ms", SLOW_JVMS,
                new Question("First.upload", "Upload", Goal.TWICE_TUNED, warm(Suite.MOVING, "upload")),
                new Question("First.download", "Download", Goal.TWICE_TUNED, warm(Suite.MOVING, "download")));
        table(Suite.MOVING, "Whole jobs, in microseconds", Jobs.class);
    }

    /**
     * A class's rows, and then those of one size again, on all cores. The rows with no target are left out of that:
     * threads that only call the driver starve each other, under any natives, and JMH waits for them without end.
     */
    private static List<Case> withCrowds(Class<?> type) {
        List<Case> rows = Case.in(type);
        Stream<Case> crowds = rows.stream().filter(row -> row.bytes() == CROWD_BYTES && row.goal() != Goal.NONE)
                .map(Case::otherThreading);
        return Stream.concat(rows.stream(), crowds).toList();
    }

    private void questions(Suite suite, String title, int jvmsEach, Question... all) throws InterruptedException {
        List<Question> questions = Stream.of(all).filter(question -> chosen(suite, question.id())).toList();
        if (questions.isEmpty()) {
            return;
        }
        Table table = new Table(title, questions.get(0).goal().contenders());
        for (Question question : questions) {
            Set<Contender> contenders = question.goal().contenders();
            Map<Contender, ListStatistics> samples = new EnumMap<>(Contender.class);
            boolean timesLoading = suite == Suite.STARTUP && !settings.print;
            inTurns(contenders, timesLoading ? 1 : 0, question.measurement()::take); // Fills the caches.
            int rounds = settings.print ? 1 : settings.rounds * (settings.quick ? jvmsEach / 3 : jvmsEach);
            inTurns(contenders, rounds, contender -> question.measurement().take(contender).forEach(
                    sample -> samples.computeIfAbsent(contender, key -> new ListStatistics()).addValue(sample)));
            table.add(question.id(), question.label(), question.goal(), medians(contenders, samples::get));
        }
    }

    private Measurement warm(Suite suite, String question) {
        return contender -> figures(jvms.probe(suite, question, contender, jvms.cache(contender)));
    }

    private List<Double> cold(Contender contender) throws IOException, InterruptedException {
        Path cache = Files.createTempDirectory(settings.work, "empty-cache");
        try {
            return figures(jvms.probe(Suite.STARTUP, "start", contender, cache));
        } finally {
            try (Stream<Path> files = Files.walk(cache)) {
                files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
            }
        }
    }

    /** Takes the contenders in turn, so that a slow spell of the machine falls on them alike. */
    private void inTurns(Set<Contender> contenders, int rounds, Turn turn) throws InterruptedException {
        for (int round = 0; round < rounds; round++) {
            for (Contender contender : contenders.stream().filter(settings.contenders::contains).toList()) {
                try {
                    turn.take(contender);
                } catch (IOException failure) {
                    System.err.println(failure.getMessage());
                    failed = true;
                }
            }
        }
    }

    /** Of each contender that has samples. */
    private static Map<Contender, Double> medians(Set<Contender> all, Function<Contender, ListStatistics> samples) {
        Map<Contender, Double> medians = new EnumMap<>(Contender.class);
        all.stream().filter(contender -> samples.apply(contender) != null)
                .forEach(contender -> medians.put(contender, samples.apply(contender).getPercentile(50)));
        return medians;
    }

    /** Of each contender that has a figure in every row. Where nothing is allocated, tuned upstream is upstream. */
    private static Map<Contender, Double> geometricMeans(List<Map<Contender, Double>> rows) {
        Map<Contender, Double> means = new EnumMap<>(Contender.class);
        for (Contender contender : Contender.values()) {
            Contender otherwise = contender == Contender.TUNED ? Contender.UPSTREAM : contender;
            List<Double> column = rows.stream().map(row -> row.getOrDefault(contender, row.get(otherwise))).toList();
            if (!column.contains(null)) {
                means.put(contender, Math.exp(column.stream().mapToDouble(Math::log).sum() / rows.size()));
            }
        }
        return means;
    }

    private List<Double> figures(Command command) throws IOException, InterruptedException {
        if (settings.print) {
            System.out.println(command);
            return List.of();
        }
        return command.figures();
    }

    private int ask(Suite suite, String question) throws IOException, InterruptedException {
        Contender any = settings.contenders.iterator().next();
        return jvms.probe(suite, question, any, jvms.cache(any)).figures().get(0).intValue();
    }

    private boolean chosen(Suite suite, String id) {
        boolean chosen = settings.suites.contains(suite) && settings.rows.matcher(id).find();
        rowsChosen += chosen ? 1 : 0;
        return chosen;
    }

    /** Whether a suite is chosen and can run here. Says so when it cannot. */
    private boolean available(Suite suite, String need, Condition present) throws IOException, InterruptedException {
        if (!settings.suites.contains(suite)) {
            return false;
        }
        boolean available = present.holds();
        if (!available) {
            System.out.printf("%nSkipped: the %s suite, which %s.%n", suite.name().toLowerCase(Locale.ROOT), need);
        }
        return available;
    }

    /** A figure that a {@link Probe} gives. */
    private record Question(String id, String label, Goal goal, Measurement measurement) {}

    private interface Measurement {
        List<Double> take(Contender contender) throws IOException, InterruptedException;
    }

    private interface Turn {
        void take(Contender contender) throws IOException, InterruptedException;
    }

    private interface Condition {
        boolean holds() throws IOException, InterruptedException;
    }
}
