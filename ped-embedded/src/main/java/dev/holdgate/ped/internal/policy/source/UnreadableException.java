package dev.holdgate.ped.internal.policy.source;

/** A file that a policy names cannot be read. The message is a clause that follows the file's name. */
public final class UnreadableException extends Exception {
    UnreadableException(String clause) {
        super(clause, null, false, false);
    }
}
