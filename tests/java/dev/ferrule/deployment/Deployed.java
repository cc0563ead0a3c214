package dev.ferrule.deployment;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

/** The base of the tests that each start from a fresh {@link Demo}. */
@Tag("ci")
@ResourceLock("downloads")
abstract class Deployed {
    Demo demo;

    @BeforeEach
    void deploy(@TempDir Path folder) throws IOException {
        demo = Demo.in(folder);
    }
}
