package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Decoder;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Sampling;
import dev.holdgate.Vocabulary;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.testkit.Site;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GenerationEvidenceTest {
    private static final String POLICY = """
            destinations:
              files: {type: directory, path: out}
            rules:
              - name: chat
                effect: allow
                class: DATA_EXPORT
                to: files
                labels: {tier: free}
                budget: {tokens: 100000, bytes: 10MiB, per: tenant, window: 1d}
                content: [{detect: email, action: redact}]
            """;

    @TempDir
    Path directory;

    @Test
    void aThousandTokensAddUnderAKibibyteToTheLogAndTheReceiptVerifiesTheirText() throws Exception {
        Files.createDirectory(directory.resolve("out"));
        Vocabulary words = Vocabulary.of(Stream.of("word ", "jo@", "example.org ")
                .map(word -> word.getBytes(UTF_8))
                .toList());
        Intent intent = Intent.to("files")
                .purpose("chat")
                .tenant("acme")
                .label("tier", "free")
                .request("req-0123456789abcdef");
        Outcome.Released released;
        long added;
        try (Site site = Site.open(directory, POLICY);
                Decoder decoder = site.egress().decoder(words)) {
            long before = logBytes(site);
            Generation request = decoder.open(intent, Sampling.greedy().maxTokens(1000));
            for (int i = 0; i < 1000; i++) {
                Site.await(() -> request.state() == Generation.State.RUNNING);
                var _ = decoder.accept(new int[] {i % 3}, List.of(request));
            }
            released = request.outcome().join();
            Files.write(directory.resolve("receipt"), released.receipt().join());
            added = logBytes(site) - before;
        }
        IO.println("a request of 1,000 tokens added " + added + " bytes to the log");
        assertThat(added).isBetween(1L, 1023L);

        Path text = released.path().orElseThrow();
        assertThat(text).hasContent("word [REDACTED] ".repeat(333) + "word ");
        Files.writeString(
                directory.resolve("key"),
                Run.holdgate("keys", "export", "--state", directory.resolve("state"))
                        .out());
        assertThat(verify(text, released)).isZero();
        assertThat(verify(
                        Files.writeString(
                                directory.resolve("other.txt"),
                                Files.readString(text).replace('w', 'c')),
                        released))
                .isEqualTo(3);
    }

    /** Returns how far the log reaches, without what grows with time: progress, and the log's own checkpoints and syncs. */
    private long logBytes(Site site) {
        site.ped().checkpoint();
        long[] bytes = {0, 0};
        boolean[] counts = {true};
        var _ = Audit.of(directory.resolve("state")).list(_ -> {}, (place, entry) -> {
            bytes[0] += counts[0] ? place.offset() - bytes[1] : 0;
            bytes[1] = place.offset();
            counts[0] = !(entry instanceof Entry.Streamed
                    || entry instanceof Entry.Signed
                    || entry instanceof Entry.Synced);
        });
        return bytes[0];
    }

    private int verify(Path text, Outcome.Released released) {
        return Run.holdgate(
                        "receipt",
                        "verify",
                        directory.resolve("receipt"),
                        "--key",
                        directory.resolve("key"),
                        "--payload",
                        text,
                        "--digest-key",
                        HexFormat.of().formatHex(released.digestKey()))
                .status();
    }
}
