package dev.ferrule.bench;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The speed that Ferrule must reach on a row, as a multiple of a rival's. A row that allocates has tuned upstream. */
public enum Goal {
    NONE(Contender.UPSTREAM, 0),
    LEVEL(Contender.UPSTREAM, 0.95),
    NO_WORSE(Contender.UPSTREAM, 1),
    LEVEL_TUNED(Contender.TUNED, 0.95),
    NO_WORSE_TUNED(Contender.TUNED, 1),
    TWICE_TUNED(Contender.TUNED, 2),
    THRICE_TUNED(Contender.TUNED, 3),
    TEN_TIMES_TUNED(Contender.TUNED, 10),
    /** The reference is the same work with no load. */
    FLAT(Contender.REFERENCE, 0.8),
    /** The same, for a load that upstream cannot carry. */
    FLAT_ALONE(Contender.REFERENCE, 0.8);

    private final Contender rival;
    private final double ratio;

    Goal(Contender rival, double ratio) {
        this.rival = rival;
        this.ratio = ratio;
    }

    Set<Contender> contenders() {
        Set<Contender> all = EnumSet.of(Contender.FERRULE, rival);
        if (this != FLAT_ALONE) {
            all.add(Contender.UPSTREAM);
        }
        return all;
    }

    /** Empty when there is no target, or a figure that it needs was not measured. */
    Optional<Boolean> met(Map<Contender, Double> figures) {
        Double ours = figures.get(Contender.FERRULE);
        Double theirs = figures.get(rival);
        return this == NONE || ours == null || theirs == null ? Optional.empty() : Optional.of(theirs / ours >= ratio);
    }

    String describe() {
        String times = Double.toString(ratio).replaceFirst("\\.0$", "");
        return this == NONE ? "" : times + "x " + rival.name().toLowerCase(Locale.ROOT);
    }
}
