package dev.holdgate.internal.watch;

import dev.holdgate.ActEvent;
import dev.holdgate.ActEvent.Stage;
import dev.holdgate.Outcome;
import java.time.Duration;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;
import org.jspecify.annotations.Nullable;

/** An act in a flight recording. */
@Name("dev.holdgate.Act")
@Label("Act")
@Description("An act, from its hold to its last outcome")
@Category("Holdgate")
@StackTrace(false)
final class ActRecord extends Event {
    @Nullable
    String act;

    @Nullable
    String consequenceClass;

    @Nullable
    String destination;

    @Nullable
    String tenant;

    @Nullable
    String outcome;

    @Nullable
    String code;

    @Nullable
    String rule;

    @DataAmount
    long deliveredBytes;

    @Timespan
    long hold;

    @Timespan
    long authorise;

    @Timespan
    long consume;

    @Timespan
    long deliver;

    void finish(ActEvent event) {
        end();
        if (!shouldCommit()) {
            return;
        }
        act = event.id();
        consequenceClass = event.consequenceClass();
        destination = event.intent().destination();
        tenant = event.intent().tenant().orElse(null);
        outcome = event.outcome() instanceof Outcome.Released
                ? "released"
                : event.wasCutShort() ? "cut_short" : "in_doubt";
        if (event.outcome() instanceof Outcome.Denied denied) {
            outcome = "denied";
            code = denied.code().id();
            rule = denied.rule();
        }
        deliveredBytes = event.deliveredBytes();
        hold = nanos(event, Stage.HOLD);
        authorise = nanos(event, Stage.AUTHORISE);
        consume = nanos(event, Stage.CONSUME);
        deliver = nanos(event, Stage.DELIVER);
        commit();
    }

    /** The least value is what JFR shows as not available. */
    private static long nanos(ActEvent event, Stage stage) {
        return event.time(stage).map(Duration::toNanos).orElse(Long.MIN_VALUE);
    }
}
