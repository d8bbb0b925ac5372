package dev.holdgate.ped.internal.audit;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What an auditor is told of an act. One that was consumed and has no outcome is in doubt until it gets one. */
public enum Standing {
    RELEASED,
    DENIED,
    CUT_SHORT,
    IN_DOUBT,
    NEVER_CONSUMED,
    OPEN;

    public static Standing of(ActReport act) {
        return switch (act.fate()) {
            case RELEASED -> RELEASED;
            case DENIED -> DENIED;
            case CUT_SHORT -> CUT_SHORT;
            case IN_DOUBT -> IN_DOUBT;
            case NEVER_CONSUMED -> NEVER_CONSUMED;
            case OPEN -> act.consumed() == null ? OPEN : IN_DOUBT;
        };
    }

    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String words() {
        return id().replace('_', ' ');
    }

    /** Returns why an act stands as it does, unless it was released or is on its way. */
    public static @Nullable String reason(ActReport act) {
        return act.ended() == null && act.consumed() != null
                ? "it has no outcome yet: its owner has crashed, or is still delivering it"
                : act.reason();
    }
}
