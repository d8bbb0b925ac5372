package dev.holdgate.cli;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Ends a command with one message on standard error. Any other exception ends it as a fault. */
final class Failure extends RuntimeException {
    private final ExitStatus status;

    Failure(ExitStatus status, String message) {
        this(status, message, null);
    }

    Failure(ExitStatus status, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    /** Returns the failure to read a file that the user named. */
    static Failure unreadable(Path file, IOException cause) {
        return new Failure(ExitStatus.BAD_INPUT, file + ": " + reason(cause), cause);
    }

    /** Runs a step whose {@link IllegalArgumentException} means that the user's input is bad. */
    static <T> T onBadInput(Supplier<T> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException e) {
            throw new Failure(ExitStatus.BAD_INPUT, reason(e), e);
        }
    }

    /** Says what went wrong in words. The JDK's own message for a file is often no more than its path. */
    static String reason(Throwable cause) {
        return switch (cause) {
            case NoSuchFileException _ -> "no such file or directory";
            case AccessDeniedException _ -> "permission denied";
            case FileSystemException e -> e.getReason() != null ? e.getReason() : e.toString();
            default -> cause.getMessage() != null ? cause.getMessage() : cause.toString();
        };
    }

    ExitStatus status() {
        return status;
    }
}
