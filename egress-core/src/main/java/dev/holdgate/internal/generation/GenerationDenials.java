package dev.holdgate.internal.generation;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;

/** The ways in which a generation ends that a text stream has not. */
final class GenerationDenials {
    static final Denied CANCELLED = new Denied(
            Code.NO_FINALITY_AUTHORITY,
            "egress:cancelled",
            "the request or its decoder was closed before its answer was whole",
            "To end an answer cleanly, call finish() and wait for its outcome.");

    static final Denied NO_TOKEN = new Denied(
            Code.FAIL_CLOSED,
            "generation:logits",
            "the request's row has NaN, plus infinity or nothing to choose, or its token is outside the vocabulary",
            "Mend the model, or the mask on its logits.");

    static final Denied NOT_READ = new Denied(
            Code.FAIL_CLOSED,
            "generation:backlog",
            "too many of the request's tokens are waiting for its receiver",
            "Leave a request out of the batch while it is paused.");

    private GenerationDenials() {}
}
