package dev.holdgate.internal.destination;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import org.junit.jupiter.api.Test;

class NoticeTest {
    private static final String LAST_LINE = "\n[CUT SHORT: EF-012]\n";
    private static final Denied DENIED = new Denied(Code.SCOPE_MISMATCH, "rule", "reason", "Remedy.").withId("7");

    private static String notice(Denied why, int roomBytes) {
        return UTF_8.decode(Notice.of(why, roomBytes)).toString();
    }

    @Test
    void aRulesMessageComesBeforeTheLastLine() {
        assertThat(notice(DENIED.withMessage("Déjà vu."), 100)).isEqualTo("\nEF-012: Déjà vu. (act 7)" + LAST_LINE);
    }

    @Test
    void theLastLineStandsAloneWithoutAMessageOrWithoutRoomForIt() {
        assertThat(notice(DENIED, 100)).isEqualTo(LAST_LINE);
        assertThat(notice(DENIED.withMessage("Enough."), 30)).isEqualTo(LAST_LINE);
    }
}
