package dev.holdgate.format.pattern;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One entry of an allow's {@code content}.
 *
 * @param rule the name of that allow
 * @param name the entry's own name, by which matches are counted
 * @param message what a model or a client is told of a denial, if the allow says
 * @param mark what stands in place of redacted text
 */
public record ContentRule(
        String rule,
        String name,
        Finder finder,
        Action action,
        @Nullable String message,
        String mark,
        Set<Place> in) {
    public static final String DEFAULT_MARK = "[REDACTED]";

    public ContentRule {
        in = Collections.unmodifiableSet(in.isEmpty() ? EnumSet.noneOf(Place.class) : EnumSet.copyOf(in));
    }

    public ContentRule(String rule, String name, Finder finder, Action action, @Nullable String message) {
        this(rule, name, finder, action, message, DEFAULT_MARK, Place.ALL);
    }

    public ContentRule(String rule, String name, Finder finder, Action action) {
        this(rule, name, finder, action, null);
    }

    /** Returns it as it applies to a call's arguments, which are never edited. */
    public ContentRule forArguments() {
        return new ContentRule(rule, name, finder, Action.DENY, message, mark, Set.of(Place.TOOL_ARGUMENTS));
    }

    /** @param detail the name of the detector's shape or of the gitleaks rule, if there is one */
    Denied matched(String detail) {
        String pattern = "the content pattern '" + name + "'"
                + (detail.isEmpty() || detail.equals(name) ? "" : " (" + detail + ")");
        return in.equals(Set.of(Place.TOOL_ARGUMENTS))
                ? denial(
                        "the call's arguments match " + pattern,
                        "Keep such text out of the call, or leave tool_arguments out of the pattern's 'in'.")
                : denial(
                        "the text matches " + pattern,
                        "Keep such text out of the output, or give the pattern 'action: redact'.");
    }

    Denied denial(String reason, String remedy) {
        Denied denied = new Denied(Code.SCOPE_MISMATCH, rule, reason, remedy);
        return message == null ? denied : denied.withMessage(message);
    }

    public enum Action {
        DENY,
        REDACT
    }
}
