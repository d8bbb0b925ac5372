package dev.holdgate.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.holdgate.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.CompletionException;

/** Keeps the receipts of the command's own acts, as {@code STATE/receipts/ACT.receipt}. */
final class Receipts {
    private static final Set<PosixFilePermission> OWNER_ONLY = Set.copyOf(PosixFilePermissions.fromString("rwx------"));

    private final Path directory;

    Receipts(Path state) {
        this.directory = state.resolve("receipts");
    }

    /** Waits for the receipt, and returns its absolute path. The file appears whole. */
    Path save(String act, Outcome.Released released) throws IOException {
        byte[] receipt;
        try {
            receipt = released.receipt().join();
        } catch (CompletionException e) {
            throw new IOException(e.getCause() == null ? "it was not signed" : Failure.reason(e.getCause()), e);
        }
        Path real = Files.createDirectories(directory, PosixFilePermissions.asFileAttribute(OWNER_ONLY))
                .toRealPath();
        Path part = Files.write(real.resolve("." + act + ".part"), receipt);
        return Files.move(part, real.resolve(act + ".receipt"), ATOMIC_MOVE);
    }
}
