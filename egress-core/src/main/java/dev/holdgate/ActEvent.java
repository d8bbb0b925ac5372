package dev.holdgate;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** What a listener learns when an act has an outcome. An act that is reviewed has two. None holds any of the output. */
public interface ActEvent {
    /** The parts of an act's way, in order. */
    enum Stage {
        /** The call that holds it: any wait for room, and the snapshot or its start. */
        HOLD,
        /** From the call that asks for its release to its authority, with any wait for its producer, user or review. */
        AUTHORISE,
        /** From its authority to the commit of its consumption, with any wait for its destination. */
        CONSUME,
        /** From there to its outcome: the second measurement and the delivery. */
        DELIVER
    }

    /** Returns what {@link Held#id} does. */
    String id();

    /** Returns what the host asserted. */
    Intent intent();

    /** Returns the act's class as a policy writes it, such as {@code ACCELERATOR_EGRESS}. */
    String consequenceClass();

    /** Returns the outcome. A stream that was cut short after some of it had left counts as in doubt. */
    Outcome outcome();

    /** Tells whether it is a stream that ended part-way, and of which the log knows exactly how much left. */
    boolean wasCutShort();

    /** Returns how many bytes were handed to the destination. */
    long deliveredBytes();

    /** Returns the number of matches for each name in the policy's {@code content} that had any. */
    Map<String, Long> matches();

    /** Returns how long a stage took, if the act got through it. */
    Optional<Duration> time(Stage stage);
}
