package dev.holdgate.cli.report;

import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import dev.holdgate.spi.state.RevocationChange;
import java.util.Locale;

/** Revocations in words, for the commands and the report. */
public final class RevocationText {
    private RevocationText() {}

    public static String words(Revocation revocation) {
        return word(revocation.scope())
                + (revocation.scope() == Scope.EVERYTHING ? "" : " '" + revocation.name() + "'");
    }

    public static String word(Scope scope) {
        return scope.name().toLowerCase(Locale.ROOT);
    }

    /** Returns the end of a sentence, such as {@code " by ann: unpaid"}, or nothing if the log does not say. */
    public static String whoAndWhy(RevocationChange change) {
        Attribution attribution = change.attribution();
        return attribution == null
                ? ""
                : " by " + attribution.by() + (attribution.reason().isEmpty() ? "" : ": " + attribution.reason());
    }
}
