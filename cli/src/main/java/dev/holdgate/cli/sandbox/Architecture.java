package dev.holdgate.cli.sandbox;

import org.jspecify.annotations.Nullable;

/** The processors whose Linux system calls the sandbox knows. */
enum Architecture {
    X86_64,
    AARCH64;

    /** Returns null on any other processor or operating system. */
    static @Nullable Architecture current() {
        return switch (System.getProperty("os.name") + " " + System.getProperty("os.arch")) {
            case "Linux amd64" -> X86_64;
            case "Linux aarch64" -> AARCH64;
            default -> null;
        };
    }
}
