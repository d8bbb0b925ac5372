package dev.holdgate;

import java.io.Serializable;
import java.time.Duration;

/** Whether waiting would help a denied act. It is advice: a new act is decided afresh, and others may take the room. */
public sealed interface Retry extends Serializable {
    /** Waiting does not help. */
    Retry NEVER = new Never();

    /** Waiting may help, for a time that is not known. */
    Retry LATER = new Later();

    /** Waiting does not help: the act, the policy or something else must change first. */
    record Never() implements Retry {}

    /** The cause passes by itself, as a full pool does, but nobody knows when. */
    record Later() implements Retry {}

    /**
     * The cause passes at a known time, as a spent budget does.
     *
     * @param delay how long from the denial; never negative
     */
    record After(Duration delay) implements Retry {
        /** Refuses a negative delay. */
        public After {
            if (delay.isNegative()) {
                throw new IllegalArgumentException("the delay is negative: " + delay);
            }
        }

        /** Returns the delay rounded up to whole seconds, as HTTP's {@code Retry-After} takes it. */
        public long seconds() {
            return delay.getNano() == 0 || delay.getSeconds() == Long.MAX_VALUE
                    ? delay.getSeconds()
                    : delay.getSeconds() + 1;
        }
    }
}
