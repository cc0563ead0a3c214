package dev.ferrule.cxx;

import static org.junit.jupiter.api.Assertions.assertThrowsExactly;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferrule.harness.Jvm;
import dev.ferrule.harness.OnlyOn;
import dev.ferrule.harness.Scenario;
import org.bytedeco.cuda.global.nvcomp;
import org.bytedeco.cuda.nvcomp.LZ4Manager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What the real library's C++ classes do with a driver that exports nothing. */
class RealNvcompTest {
    /** Without a driver, the DLL for Windows crashes here, under upstream's natives too. */
    @Test
    @OnlyOn.Linux
    void itsExceptionsArriveWithTheirText() {
        Scenario failures = () -> {
            printFailure(() -> new LZ4Manager(1 << 16));
            printFailure(() -> nvcomp.create_manager(new byte[256]));
        };
        String printed = Managers.UPSTREAM_CATCHES
                ? Jvm.assertSameOutput(Jvm::wheels, failures) : Jvm.ferrule().wheels().run(failures).out();
        assertTrue(printed.lines().allMatch(line -> line.toLowerCase().contains("cuda")), printed);
    }

    private static void printFailure(Executable call) {
        String message = assertThrowsExactly(RuntimeException.class, call).getMessage();
        System.out.println(message.replaceFirst("^(LZ4Manager.allocate|nvcomp.create_manager): ", ""));
    }
}
