package dev.ferrule.bench;

/** A column of figures. */
enum Contender {
    UPSTREAM,
    /** Upstream with its memory limit turned off. */
    TUNED,
    FERRULE,
    /** Ferrule, on the benchmark that a row names as its reference. */
    REFERENCE
}
