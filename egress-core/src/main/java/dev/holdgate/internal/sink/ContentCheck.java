package dev.holdgate.internal.sink;

import dev.holdgate.Outcome.Denied;
import dev.holdgate.Refusal;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.pattern.ContentRules;
import dev.holdgate.format.pattern.Place;
import dev.holdgate.format.pattern.Screening;
import dev.holdgate.spi.ResultScreen;
import dev.holdgate.spi.state.Matches;
import dev.holdgate.spi.state.ProtectedState;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Applies the content rules of one act's authority to a payload that is whole, and to what its target answers. It counts
 * the matches, a stream's too. Any thread but the ring's may call.
 */
final class ContentCheck implements ResultScreen {
    /** Keeps an act's record in the log small. */
    private static final int MAX_COUNTED_NAMES = 1024;

    private final Permit permit;
    private volatile ContentRules passed = ContentRules.NONE;
    private @Nullable SortedMap<String, Long> matches;
    private @Nullable Denied withheld;

    ContentCheck(Permit permit) {
        this.permit = permit;
    }

    /** Refuses unless the payload passes these rules, and has taken the screen for any answer that they apply to. */
    @SuppressWarnings("ReferenceEquality") // It only spares a second look under the same rules.
    void requirePassed(ContentRules content) throws Refusal {
        if (content == passed) {
            return;
        }
        Subject subject = permit.descriptor().subject();
        // A stream is screened as it passes, by its TextTransfer.
        if (!subject.isStream()) {
            ContentRules own = content.in(Place.TOOL_ARGUMENTS);
            if (!own.rules().isEmpty()) {
                var _ = counted(own.screenJson(permit.payload().readable().text()));
            }
            if (!content.in(Place.TOOL_RESULTS).rules().isEmpty()) {
                permit.payload().screenAnswer(this);
            }
        }
        passed = content;
    }

    @Override
    public String text(String text) throws Refusal {
        return answer(rules().screenAny(text));
    }

    @Override
    public String json(String json) throws Refusal {
        Screening screening;
        try {
            screening = rules().screenJson(json);
        } catch (Refusal _) {
            throw unreadable("JSON that is malformed, too deep or too long");
        }
        return answer(screening);
    }

    @Override
    public ContentRules rules() {
        return permit.consumption().content().in(Place.TOOL_RESULTS);
    }

    @Override
    public Refusal unreadable(String what) {
        return withhold(ResultScreen.cannotScreen(what, Place.TOOL_RESULTS));
    }

    private String answer(Screening screening) throws Refusal {
        try {
            return counted(screening);
        } catch (Refusal refusal) {
            throw withhold(refusal);
        }
    }

    private String counted(Screening screening) throws Refusal {
        count(screening.counts());
        return screening.orElseRefuse();
    }

    private synchronized Refusal withhold(Refusal refusal) {
        withheld = withheld == null ? refusal.denied() : withheld;
        return refusal;
    }

    synchronized void count(Map<String, Long> found) {
        for (Map.Entry<String, Long> each : found.entrySet()) {
            matches = matches == null ? new TreeMap<>() : matches;
            if (matches.size() < MAX_COUNTED_NAMES || matches.containsKey(each.getKey())) {
                matches.merge(each.getKey(), each.getValue(), Long::sum);
            }
        }
    }

    synchronized SortedMap<String, Long> matches() {
        return matches == null
                ? Collections.emptySortedMap()
                : Collections.unmodifiableSortedMap(new TreeMap<>(matches));
    }

    /** Records what the rules have found, if anything. */
    synchronized void record(ProtectedState state) {
        if (matches != null || withheld != null) {
            state.screened(permit.id(), new Matches(matches(), withheld == null ? null : withheld.reason()));
        }
    }
}
