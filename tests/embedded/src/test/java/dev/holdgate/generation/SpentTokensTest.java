package dev.holdgate.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.holdgate.Decoder;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Retry;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a request is charged when it is cut short, cancelled or decided again. */
class SpentTokensTest {
    private static final String POLICY = """
            destinations:
              client: {type: caller}
            rules:
              - name: free
                effect: allow
                class: DATA_EXPORT
                to: client
                labels: {tier: free}
                budget: {tokens: 100, per: tenant, window: 1d}
                message: Come back tomorrow.
            """;
    private static final Intent FREE = Intent.to("client").tenant("acme").label("tier", "free");

    @TempDir
    Path directory;

    private final Script script = new Script(List.of("word "));
    private Site site;
    private Decoder decoder;

    @BeforeEach
    void open() {
        site = Site.open(directory, POLICY);
        decoder = site.egress().decoder(script.vocabulary());
    }

    @AfterEach
    void close() {
        assertThat(site.egress().fault()).isEmpty();
        site.close();
    }

    private void say(Generation request, int words) {
        for (int i = 0; i < words && request.state() != Generation.State.ENDED; i++) {
            var _ = script.step(decoder, request, script.id("word "));
        }
    }

    /** Returns how many tokens a request gets before its budget cuts it short. */
    private int exhaust(Intent intent) throws StreamCutException {
        Answer answer = new Answer();
        say(decoder.open(intent, Sampling.greedy(), answer), 1000);
        assertThat(answer.cut().rule()).isEqualTo("free");
        return answer.text().length() / "word ".length();
    }

    @Test
    void aRequestGetsTheWholeBudgetAndTheNextIsDeniedWithATime() throws Exception {
        assertThat(exhaust(FREE)).isEqualTo(100);

        Denied denied = assertThrows(
                        StreamCutException.class, () -> decoder.open(FREE, Sampling.greedy(), new Answer()))
                .denial();
        assertThat(denied.message()).isEqualTo("Come back tomorrow.");
        assertThat(denied.retry()).isInstanceOf(Retry.After.class);
        assertThat(exhaust(FREE.tenant("other"))).isEqualTo(100);
    }

    @Test
    void aRequestThatEndsOrIsCancelledPaysOnlyForItsTokens() throws Exception {
        Answer whole = new Answer();
        Generation first = decoder.open(FREE, Sampling.greedy(), whole);
        say(first, 9);
        first.finish();
        assertThat(whole.whole()).isEqualTo("word ".repeat(9));
        Answer cancelled = new Answer();
        say(decoder.open(FREE, Sampling.greedy(), cancelled), 21);
        Site.await(() -> cancelled.text().equals("word ".repeat(21)));
        cancelled.subscription.cancel();
        site.awaitIdle();

        assertThat(exhaust(FREE)).isEqualTo(70);
    }

    @Test
    void aNewLimitBindsARequestThatIsUnderWay() throws IOException {
        Answer answer = new Answer();
        Generation request = decoder.open(FREE, Sampling.greedy(), answer);
        say(request, 20);
        Site.await(() -> answer.text().equals("word ".repeat(20)));

        Files.writeString(directory.resolve("policy.yaml"), "version: 1\n" + POLICY.replace("100", "50"));
        site.ped().reload();
        say(request, 1000);

        assertThat(answer.cut().reason()).contains("50 tokens");
        assertThat(answer.text()).isEqualTo("word ".repeat(50));
    }
}
