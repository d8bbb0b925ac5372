package dev.holdgate;

import dev.holdgate.Outcome.Denied;

/** The words for models and clients. None is drawn from a rule's name, a reason or a remedy. */
final class Outward {
    private static final String REPEATS = "This repeats an earlier request. Do not send it again.";

    private Outward() {}

    static String of(Outcome outcome) {
        return switch (outcome) {
            case Denied denied ->
                denied.code().id() + ": " + denied.message() + warning(denied) + advice(denied.retry())
                        + denied.id().map(id -> " (act " + id + ")").orElse("");
            case Outcome.Pending _ -> Code.HUMAN_REVIEW_REQUIRED.id() + ": This waits for a person's review.";
            case Outcome.InDoubt doubt ->
                "act " + doubt.id() + " is in doubt: it may have taken effect, so do not repeat it";
            case Outcome.Released released -> "act " + released.id() + " was released";
        };
    }

    /** A rule's message may speak of its other limits, and a model would then send a duplicate again. */
    private static String warning(Denied denied) {
        return denied.code() == Code.REPLAY_DETECTED && !denied.message().contains(REPEATS) ? " " + REPEATS : "";
    }

    private static String advice(Retry retry) {
        return switch (retry) {
            case Retry.Never _ -> "";
            case Retry.Later _ -> " Try again later.";
            case Retry.After after -> " Try again in " + after.seconds() + " s.";
        };
    }

    static String neutral(Code code, Retry retry) {
        boolean passes = !(retry instanceof Retry.Never);
        return switch (code) {
            case MALFORMED_ACT -> "The request is malformed, or of a form that cannot be checked.";
            case NO_FINALITY_AUTHORITY -> "This was cancelled, or never authorised.";
            case INVALID_AUTHORITY,
                    AUTHORITY_ALREADY_USED,
                    NONCE_FAILURE,
                    PROTECTED_STATE_MISMATCH,
                    SINK_MISMATCH,
                    ATTESTATION_FAILURE -> "The authorisation for this could not be verified.";
            case STALE_AUTHORITY -> "The authorisation for this has expired.";
            case REPLAY_DETECTED -> REPEATS;
            case ACT_MISMATCH -> "This is not the same as what was authorised.";
            case SCOPE_MISMATCH -> passes ? "A usage limit has been reached." : "The policy does not allow this.";
            case PURPOSE_MISMATCH -> "The policy does not allow this for that purpose.";
            case CONSEQUENCE_CLASS_MISMATCH -> "The policy does not allow this kind of action.";
            case DESTINATION_MISMATCH, JURISDICTION_MISMATCH -> "This may not go to that destination.";
            case PRECISION_MISMATCH -> "The output is more detailed than the policy allows.";
            case POLICY_EPOCH_MISMATCH -> "The policy changed while this was under way.";
            case REVOCATION_STATE_MISMATCH ->
                passes ? "Permissions changed while this was under way." : "Permission for this has been withdrawn.";
            case INSTRUCTION_PROVENANCE_FAILURE -> "This draws on a source that is not trusted.";
            case VALIDATION_TIMEOUT -> "This was not confirmed or completed in time.";
            case AUTHORITY_UNCERTAIN -> "It could not be established that this is allowed.";
            case ESCALATION_REQUIRED, HUMAN_REVIEW_REQUIRED -> "This needs a person's approval, and did not get it.";
            case FAIL_CLOSED -> passes ? "The service is busy or unavailable." : "The service could not complete this.";
        };
    }
}
