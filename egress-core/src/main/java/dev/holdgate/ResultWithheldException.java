package dev.holdgate;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.data.Internal;
import java.io.Serial;

/**
 * A call was made, but content rules keep its result back. Its {@link #outcome} is never a denial, so that code which
 * repeats denied calls does not repeat this one. It is in doubt for the caller alone: the log has the call as released.
 */
public final class ResultWithheldException extends NotReleasedException {
    @Serial
    private static final long serialVersionUID = 1;

    private final Denied denial;

    /** Holdgate makes these; applications need to only in their tests. */
    public ResultWithheldException(String act, Denied why) {
        super(words(why.withId(act)), new Outcome.InDoubt(act, "its result is withheld: " + why.reason()));
        this.denial = why.withId(act);
    }

    /** Returns what a model or a client is told in place of a result. */
    @Internal
    public static String words(Denied why) {
        return "The call was made, but Holdgate withholds its result. Do not repeat it. " + why.outward();
    }

    /** Returns why the result is withheld. */
    public Denied denial() {
        return denial;
    }
}
