package dev.holdgate.fleet.internal.remote;

/**
 * What a message says first. Each request is followed by its replies.
 *
 * <pre>
 * DESTINATIONS                                        DONE destinations
 * FIELDS act                                          DONE fields
 * AUTHORISE id act parent? holder deadline now
 *           sink nonce holder-key                     DONE authority content destination
 *                                                     DENIED denial reduction | REFERRED rule message
 * REVIEW id wait                                      DONE | DENIED denial
 * RELEASED id | DENIED id denial | IN_DOUBT id reason (none)
 * </pre>
 */
enum Word {
    DESTINATIONS,
    FIELDS,
    AUTHORISE,
    REVIEW,
    RELEASED,
    DENIED,
    IN_DOUBT,
    DONE,
    REFERRED
}
