package dev.holdgate.generation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Decoder;
import dev.holdgate.Generation;
import dev.holdgate.Intent;
import dev.holdgate.Sampling;
import dev.holdgate.StreamCutException;
import dev.holdgate.testkit.Jvm;
import dev.holdgate.testkit.Site;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What generations count for. */
class TokenBudgetTest {
    private static final Intent CHAT =
            Intent.to("client").purpose("chat").tenant("acme").label("tier", "free");
    private static final Script SCRIPT = new Script(List.of());

    @TempDir
    Path directory;

    private static String policy(String budget) {
        return """
                destinations:
                  client: {type: caller}
                rules:
                  - name: chat
                    effect: allow
                    class: DATA_EXPORT
                    to: client
                    labels: {tier: free}
                    logprobs: {top: 5}
                    budget: {%s, per: tenant, window: 1d}
                """.formatted(budget);
    }

    /** Says "a" until the request ends, and returns how many arrived. A denied request has none. */
    private static int talk(Site site, Sampling sampling, Answer answer) {
        try (Decoder decoder = site.egress().decoder(SCRIPT.vocabulary())) {
            Generation request = decoder.open(CHAT, sampling, answer);
            while (request.state() != Generation.State.ENDED) {
                var _ = SCRIPT.step(decoder, request, 'a', 'b');
            }
            answer.ended.join();
        } catch (StreamCutException denied) {
            assertThat(denied.denial().code()).isEqualTo(Code.SCOPE_MISMATCH);
        }
        return answer.text().length();
    }

    @Test
    void requestsInTurnGetExactlyTheBudget() {
        try (Site site = Site.open(directory, policy("tokens: 100"))) {
            assertThat(talk(site, Sampling.greedy().stop(List.of("aaa")), new Answer()))
                    .isZero();
            assertThat(talk(site, Sampling.greedy().maxTokens(30), new Answer()))
                    .isEqualTo(30);
            Answer last = new Answer();
            assertThat(talk(site, Sampling.greedy(), last)).isEqualTo(67);
            assertThat(last.cut().code()).isEqualTo(Code.SCOPE_MISMATCH);
            assertThat(talk(site, Sampling.greedy(), new Answer())).isZero();
        }
    }

    @Test
    void manyThreadsAndReloadsNeverExceedIt() throws Exception {
        try (Site site = Site.open(directory, policy("tokens: 3000"));
                ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<Integer>> got = IntStream.range(0, 8)
                    .mapToObj(_ -> threads.submit(() -> talk(site, Sampling.greedy(), new Answer())))
                    .toList();
            for (int i = 0; i < 10; i++) {
                Files.writeString(
                        directory.resolve("policy.yaml"), "version: 1\n" + policy("tokens: 3000, acts: " + (100 + i)));
                site.ped().reload();
            }
            int total = 0;
            for (Future<Integer> each : got) {
                total += each.get();
            }
            assertThat(total + talk(site, Sampling.greedy(), new Answer())).isEqualTo(3000);
        }
    }

    @Test
    void aBudgetThatAReloadAddsCountsTheTokensThatStillWait() throws Exception {
        try (Site site = Site.open(directory, policy("tokens: 5").replaceAll(".*budget.*", ""));
                Decoder decoder = site.egress().decoder(SCRIPT.vocabulary())) {
            Answer slow = new Answer(0);
            Generation request = decoder.open(CHAT, Sampling.greedy(), slow);
            for (int i = 0; i < 40; i++) {
                var _ = SCRIPT.stepAll(decoder, List.of(request), 'a');
            }
            Files.writeString(directory.resolve("policy.yaml"), "version: 1\n" + policy("tokens: 5"));
            site.ped().reload();
            slow.subscription.request(Long.MAX_VALUE);

            assertThat(slow.cut().code()).isEqualTo(Code.SCOPE_MISMATCH);
            // The first may have become text before the reload.
            assertThat(slow.text()).hasSizeBetween(5, 6);
        }
    }

    @Test
    void aStalledRequestCannotFillTheSamplersMemory() throws Exception {
        try (Site site = Site.open(directory, policy("tokens: 100000"));
                Decoder decoder = site.egress().decoder(SCRIPT.vocabulary())) {
            Answer stalled = new Answer(0);
            Answer healthy = new Answer();
            List<Generation> rows = Arrays.asList(new Generation[Decoder.MAX_ROWS]);
            rows.set(0, decoder.open(CHAT, Sampling.greedy(), stalled));
            rows.set(
                    rows.size() - 1,
                    decoder.open(CHAT.tenant("other"), Sampling.greedy().maxTokens(200), healthy));
            for (int i = 0; i < 200; i++) {
                Site.await(() -> rows.getLast().state() != Generation.State.PAUSED);
                var _ = SCRIPT.stepAll(decoder, rows, 'a');
            }

            assertThat(healthy.whole()).hasSize(200);
            assertThat(stalled.cut().reason()).contains("waiting for its receiver");
        }
    }

    @Test
    void aCrashForfeitsOnlyWhatWasReserved() throws Exception {
        Process child = Jvm.running(Crashing.class, directory)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        assertThat(child.waitFor()).isEqualTo(Crashing.STATUS);

        try (Site site = Site.open(directory, policy("tokens: 3200"))) {
            assertThat(talk(site, Sampling.greedy(), new Answer())).isBetween(2200 - 3200 / 16 - 32, 2200);
        }
    }

    /** Halts when its client has had 1,000 tokens. */
    static final class Crashing {
        static final int STATUS = 9;

        private Crashing() {}

        static void main(String[] arguments) {
            var _ = talk(Site.open(Path.of(arguments[0]), policy("tokens: 3200")), Sampling.greedy(), new Answer() {
                @Override
                public void onNext(Generation.Chunk chunk) {
                    super.onNext(chunk);
                    if (chunks.size() == 1000) {
                        Runtime.getRuntime().halt(STATUS);
                    }
                }
            });
        }
    }

    @Test
    void aBudgetOfBytesCountsLogProbabilitiesAndAlternatives() {
        try (Site site = Site.open(directory, policy("bytes: 150"))) {
            assertThat(talk(site, Sampling.greedy().logprobs(2), new Answer())).isEqualTo(150 / (1 + 4 + 2 * (1 + 4)));
        }
    }
}
