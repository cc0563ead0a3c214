package dev.ferrule.bench;

/** The parts of the benchmark that can be chosen. */
enum Suite {
    CORE,
    STARTUP,
    FOREIGN,
    GPU,
    WIDE
}
