package dev.holdgate.ped.internal.policy.condition;

/** A test has no answer, since only some receivers would take what the act has for what the condition names. */
final class LookalikeException extends RuntimeException {
    /** Takes a clause, without payload. */
    LookalikeException(String cause) {
        super(cause, null, false, false);
    }
}
