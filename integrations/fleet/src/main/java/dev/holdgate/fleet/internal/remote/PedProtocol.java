package dev.holdgate.fleet.internal.remote;

import java.util.concurrent.TimeUnit;

/**
 * The requests that a sink sends to its PED, and their replies.
 *
 * <pre>
 * DESTINATIONS                                        DONE why-not-ready? version destinations
 * TERM_VALUE key act                                  DONE json? | DENIED denial
 * AUTHORISE id authority-request                      DONE authority destinations-version content
 *                                                     DENIED denial reduction | REFERRED rule message
 * REVIEW id wait                                      DONE | DENIED denial
 * RELEASED id | DENIED id denial | IN_DOUBT id reason (none)
 * </pre>
 */
final class PedProtocol {
    /** How long authority lasts at most, from when the sink asked for it. */
    static final long MAX_AUTHORITY_NANOS = TimeUnit.MINUTES.toNanos(5);

    static final String DESTINATIONS = "destinations";
    static final String TERM_VALUE = "term-value";
    static final String AUTHORISE = "authorise";
    static final String REVIEW = "review";
    static final String RELEASED = "released";
    static final String DENIED = "denied";
    static final String IN_DOUBT = "in-doubt";
    static final String REFERRED = "referred";

    private PedProtocol() {}
}
