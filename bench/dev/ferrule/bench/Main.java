package dev.ferrule.bench;

import dev.ferrule.bench.rows.Accessors;
import dev.ferrule.bench.rows.Arguments;
import dev.ferrule.bench.rows.Bulk;
import dev.ferrule.bench.rows.Crowds;
import dev.ferrule.bench.rows.Floor;
import dev.ferrule.bench.rows.Gpu;
import dev.ferrule.bench.rows.Idioms;
import dev.ferrule.bench.rows.Inline;
import dev.ferrule.bench.rows.Large;
import dev.ferrule.bench.rows.Libc;
import dev.ferrule.bench.rows.Marshalling;
import dev.ferrule.bench.rows.Nvcomp;
import dev.ferrule.bench.rows.Pointers;
import dev.ferrule.bench.rows.Results;
import dev.ferrule.bench.rows.Yardstick;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.openjdk.jmh.util.ListStatistics;

/** Times the chosen rows under each set of natives, back to back, and prints the tables. */
public final class Main {
    private static final int FOREIGN_JDK = 25;
    private static final int FRESH_JVMS = 9;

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
                .filter(idiom -> idiom.row().goal() == Goal.ALLOCATION).map(Case::otherThreading).toList(), false);
        table(Suite.CORE, "The floor; the reference is an empty JNI call", Floor.class);
        table(Suite.CORE, "Arrays, strings and native threads", Marshalling.class);
        startUp();

        if (available(Suite.FOREIGN, Yardstick.class, "needs JDK " + FOREIGN_JDK, () -> jdk >= FOREIGN_JDK)) {
            jvms.compileForeign();
            table(Suite.FOREIGN, "The reference is the JDK's foreign-function API", Yardstick.class);
        }
        if (available(Suite.GPU, Gpu.class, "needs a GPU", () -> ask(Suite.GPU, "gpus") > 0)) {
            table(Suite.GPU, "On a GPU, end to end", Gpu.class);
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
        for (Case row : rows) {
            Map<Contender, Double> figures =
                    medians(row.contenders(), settings.rounds, contender -> figures(jvms.fork(suite, row, contender)));
            table.add(row.id(), row.label(), row.row().goal(), figures);
            results.add(figures);
        }
        if (withMean && rows.size() == all.size()) {
            table.add("", "**Geometric mean**", Goal.MEAN, geometricMeans(results));
        }
    }

    private void startUp() throws InterruptedException {
        record Question(String id, String label, Goal goal, Measurement measurement) {}
        String first = "From `main` to the first struct and CUDA result, ms, ";
        List<Question> questions = Stream.of(
                new Question("Startup.warm", first + "warm cache", Goal.WARM_START, who -> warm("start", who)),
                new Question("Startup.cold", first + "empty cache", Goal.NO_WORSE, this::cold),
                new Question("Startup.memory", "Resident after loading cudart and cublas, MiB", Goal.NO_WORSE,
                        who -> warm("memory", who)))
                .filter(question -> chosen(Suite.STARTUP, question.id())).toList();
        if (questions.isEmpty()) {
            return;
        }
        Table table = new Table("In a fresh JVM", Goal.NO_WORSE.contenders());
        for (Question question : questions) {
            Set<Contender> contenders = question.goal().contenders();
            medians(contenders, settings.print ? 0 : 1, question.measurement()); // Fills the caches.
            int rounds = settings.rounds * (settings.quick ? FRESH_JVMS / 3 : FRESH_JVMS);
            table.add(question.id(), question.label(), question.goal(),
                    medians(contenders, settings.print ? 1 : rounds, question.measurement()));
        }
    }

    private List<Double> warm(String question, Contender contender) throws IOException, InterruptedException {
        return figures(jvms.probe(Suite.STARTUP, question, contender, jvms.cache(contender)));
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
    private Map<Contender, Double> medians(Set<Contender> contenders, int rounds, Measurement measurement)
            throws InterruptedException {
        Map<Contender, ListStatistics> samples = new EnumMap<>(Contender.class);
        for (int round = 0; round < rounds; round++) {
            for (Contender contender : contenders.stream().filter(settings.contenders::contains).toList()) {
                try {
                    for (double sample : measurement.take(contender)) {
                        samples.computeIfAbsent(contender, key -> new ListStatistics()).addValue(sample);
                    }
                } catch (IOException failure) {
                    System.err.println(failure.getMessage());
                    failed = true;
                }
            }
        }
        Map<Contender, Double> medians = new EnumMap<>(Contender.class);
        samples.forEach((contender, statistics) -> medians.put(contender, statistics.getPercentile(50)));
        return medians;
    }

    /** Of each contender that has a figure in every row. */
    private static Map<Contender, Double> geometricMeans(List<Map<Contender, Double>> rows) {
        Map<Contender, Double> means = new EnumMap<>(Contender.class);
        for (Contender contender : Contender.values()) {
            if (rows.stream().allMatch(row -> row.containsKey(contender))) {
                double logarithms = rows.stream().mapToDouble(row -> Math.log(row.get(contender))).sum();
                means.put(contender, Math.exp(logarithms / rows.size()));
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

    /** Whether any of these rows is chosen and can run here. Says so when they cannot. */
    private boolean available(Suite suite, Class<?> rows, String need, Condition present)
            throws IOException, InterruptedException {
        if (Case.in(rows).stream().noneMatch(row -> chosen(suite, row.id()))) {
            return false;
        }
        boolean available = present.holds();
        if (!available) {
            System.out.printf("%nSkipped: %s, which %s.%n", rows.getSimpleName(), need);
        }
        return available;
    }

    private interface Measurement {
        List<Double> take(Contender contender) throws IOException, InterruptedException;
    }

    private interface Condition {
        boolean holds() throws IOException, InterruptedException;
    }
}
