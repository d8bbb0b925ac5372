package dev.holdgate.cli;

import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.spi.state.Attribution;
import dev.holdgate.spi.state.Revocation;
import dev.holdgate.spi.state.Revocation.Scope;
import dev.holdgate.spi.state.RevocationChange;
import java.time.Instant;
import java.util.Locale;

/** Revocations, as the commands print them. */
public final class RevocationText {
    private RevocationText() {}

    static JsonLine json(Revocation revocation) {
        JsonLine line = new JsonLine().put("scope", word(revocation.scope()));
        return revocation.scope() == Scope.EVERYTHING ? line : line.put("name", revocation.name());
    }

    static JsonLine json(RevocationChange change) {
        JsonLine line = json(change.revocation().canonical())
                .put("time", Text.time(Instant.ofEpochMilli(change.wallMillis())))
                .put("epoch", change.epoch());
        Attribution attribution = change.attribution();
        if (attribution == null) {
            return line;
        }
        line.put("by", attribution.by());
        return attribution.reason().isEmpty() ? line : line.put("reason", attribution.reason());
    }

    public static String words(Revocation revocation) {
        return word(revocation.scope())
                + (revocation.scope() == Scope.EVERYTHING ? "" : " '" + revocation.name() + "'");
    }

    static String word(Scope scope) {
        return scope.name().toLowerCase(Locale.ROOT);
    }
}
