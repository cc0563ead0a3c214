package dev.ferrule.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** A Markdown table, printed a line at a time as its rows are measured. */
final class Table {
    private final Set<Contender> columns;

    Table(String title, Set<Contender> columns) {
        this.columns = columns;
        List<String> head = new ArrayList<>();
        for (Contender column : columns) {
            head.add(column.name().charAt(0) + column.name().substring(1).toLowerCase(Locale.ROOT));
        }
        head.add("Ratio");
        if (columns.contains(Contender.TUNED)) {
            head.add("Against tuned");
        }
        System.out.printf("%n### %s%n%n", title);
        print("Row", head, "Target", "Met", "Name");
        print("---", Collections.nCopies(head.size(), "---:"), "---", "---", "---");
    }

    void add(String id, String label, Goal goal, Map<Contender, Double> figures) {
        List<String> cells = new ArrayList<>();
        columns.forEach(column -> cells.add(figure(figures.get(column))));
        cells.add(ratio(figures.get(Contender.UPSTREAM), figures.get(Contender.FERRULE)));
        if (columns.contains(Contender.TUNED)) {
            cells.add(ratio(figures.get(Contender.TUNED), figures.get(Contender.FERRULE)));
        }
        print(label, cells, goal.describe(), goal.met(figures).map(met -> met ? "yes" : "**no**").orElse(""), id);
    }

    private static void print(String label, List<String> figures, String target, String met, String id) {
        System.out.println("| " + String.join(" | ", label, String.join(" | ", figures), target, met, id) + " |");
    }

    private static String figure(Double value) {
        return value == null ? "" : String.format(Locale.ROOT, value < 100 ? "%.1f" : "%,.0f", value);
    }

    private static String ratio(Double theirs, Double ours) {
        return theirs == null || ours == null ? "" : String.format(Locale.ROOT, "%.2fx", theirs / ours);
    }
}
