package dev.holdgate.pack.worker;

import dev.holdgate.cuda.internal.driver.Driver;
import org.junit.platform.console.ConsoleLauncher;

/** JUnit's console, in a process that keeps GPU 0's context as a framework would. */
public final class JUnitWorker {
    private JUnitWorker() {}

    public static void main(String[] arguments) {
        // Otherwise the driver would make and destroy the context for each test, which takes longer than most tests.
        var _ = Driver.load().primaryContext(0);
        ConsoleLauncher.main(arguments);
    }
}
