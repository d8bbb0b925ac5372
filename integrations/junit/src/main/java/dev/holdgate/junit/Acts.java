package dev.holdgate.junit;

import static java.util.stream.Collectors.joining;

import dev.holdgate.ActEvent;
import dev.holdgate.Code;
import dev.holdgate.Outcome;
import dev.holdgate.Outcome.Denied;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.opentest4j.AssertionFailedError;

/**
 * Some acts, to narrow down and to assert on. Each assertion takes an exact number, so none passes merely because nothing
 * was governed. One that fails lists the acts, with the reason for each denial. Instances are immutable.
 */
public final class Acts {
    private static final int MAX_LISTED = 50;

    private final List<ActEvent> events;

    Acts(List<ActEvent> events) {
        this.events = events;
    }

    /** Returns those of one tenant. */
    public Acts ofTenant(String tenant) {
        return where(act -> act.intent().tenant().equals(Optional.of(tenant)));
    }

    /** Returns those of one class, as a policy writes it, such as {@code TOOL_INVOKE}. */
    public Acts ofClass(String consequenceClass) {
        return where(act -> act.consequenceClass().equals(consequenceClass));
    }

    /** Returns those that meet a condition. */
    public Acts where(Predicate<? super ActEvent> condition) {
        return new Acts(events.stream().filter(condition).toList());
    }

    /** Returns them in the order of their first outcomes, for assertions of your own. */
    public List<ActEvent> events() {
        return events;
    }

    /** Asserts how many there are, whatever their outcomes. */
    public Acts assertCount(int count) {
        return expect(count, events.size(), "acts");
    }

    /** Asserts how many were released whole. */
    public Acts assertReleased(int count) {
        return expect(count, count(Outcome.Released.class::isInstance), "released");
    }

    /** Asserts how many were denied. */
    public Acts assertDenied(int count) {
        return expect(count, count(Denied.class::isInstance), "denied");
    }

    /** Asserts how many were denied with a code. */
    public Acts assertDenied(int count, Code code) {
        return expect(
                count,
                count(outcome -> outcome instanceof Denied denied && denied.code() == code),
                "denied with " + code.id());
    }

    /** Asserts how many a rule denied, by itself or through one of its limits. */
    public Acts assertDeniedBy(int count, String rule) {
        return expect(
                count,
                count(outcome -> outcome instanceof Denied denied && (denied.rule() + ":").startsWith(rule + ":")),
                "denied by '" + rule + "'");
    }

    /** Asserts how many wait for review. */
    public Acts assertPending(int count) {
        return expect(count, count(Outcome.Pending.class::isInstance), "waiting for review");
    }

    /** Asserts how many matches they had in all, for a name or a detector in the policy's {@code content}. */
    public Acts assertMatches(long count, String name) {
        long found = events.stream()
                .mapToLong(act -> act.matches().getOrDefault(name, 0L))
                .sum();
        return expect(count, found, "matches of '" + name + "'");
    }

    private long count(Predicate<Outcome> condition) {
        return events.stream().map(ActEvent::outcome).filter(condition).count();
    }

    private Acts expect(long expected, long found, String what) {
        if (expected != found) {
            throw new AssertionFailedError(
                    "expected " + expected + " " + what + ", but found " + found + " among " + this, expected, found);
        }
        return this;
    }

    @Override
    public String toString() {
        return events.size()
                + (events.size() == 1 ? " act" : " acts")
                + events.stream().limit(MAX_LISTED).map(Acts::line).collect(joining())
                + (events.size() > MAX_LISTED ? "\n  and more" : "");
    }

    private static String line(ActEvent act) {
        String outcome = switch (act.outcome()) {
            case Outcome.Released _ -> "released";
            case Outcome.InDoubt doubt -> "in doubt: " + doubt.reason();
            default -> act.outcome().toString();
        };
        return "\n  " + act.consequenceClass()
                + act.intent().tenant().map(tenant -> " of " + tenant).orElse("") + ": " + outcome
                + (act.matches().isEmpty() ? "" : ", with the matches " + act.matches());
    }
}
