package dev.holdgate.ped.internal.log;

import dev.holdgate.ped.StateException;
import dev.holdgate.ped.StateException.Kind;
import dev.holdgate.ped.internal.disk.Disk;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Puts what went wrong with a state directory into words for its user. */
public final class StateErrors {
    private StateErrors() {}

    public static StateException explain(Path state, IOException failure) {
        String subject = "the state directory " + state;
        String detail = String.valueOf(failure.getMessage());
        return switch (failure) {
            case Disk.OwnedException _ -> new StateException(Kind.OWNED, subject + " is owned by " + detail, failure);
            case DamageException _ -> new StateException(Kind.DAMAGED, "the evidence is damaged: " + detail, failure);
            case RollbackException _ -> new StateException(Kind.ROLLED_BACK, detail, failure);
            default -> new StateException(Kind.UNUSABLE, subject + " cannot be used: " + detail(failure), failure);
        };
    }

    /** Returns a failure's message, with what went wrong if that gives only a path. */
    public static String detail(IOException failure) {
        return failure.getMessage() + what(failure);
    }

    /** The messages of these hold only a path. */
    private static String what(IOException failure) {
        return switch (failure) {
            case AccessDeniedException _ -> ": permission denied";
            case NoSuchFileException _ -> " does not exist";
            case FileAlreadyExistsException _ -> " is not a directory";
            default -> "";
        };
    }
}
