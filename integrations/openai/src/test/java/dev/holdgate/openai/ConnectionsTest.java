package dev.holdgate.openai;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Generation;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clients that leave, stall, trickle or crowd. */
class ConnectionsTest {
    private static final String HANGS = "Some text" + ScriptedModel.HANG;
    private static final String ENDLESS = "On" + ScriptedModel.FOREVER;
    private static final String LAST_CHUNK = "\r\n0\r\n\r\n";
    private static final Duration SHORT = Duration.ofMillis(500);

    @TempDir
    private Path directory;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClientThatLeavesWhileNothingIsWrittenFreesItsRowAndItsPlace(boolean stream) throws Exception {
        try (Demo demo = Demo.start(directory, server -> server.maxRequests(1));
                Wire second = new Wire(demo.server())) {
            try (Wire first = new Wire(demo.server())) {
                first.send(Wire.completion("acme", HANGS, stream, ""));
                demo.model().await(HANGS, Generation.State.RUNNING);
                first.send("\r\n");
                assertThat(second.send(Wire.completion("acme", "a", false, "")).response())
                        .startsWith("HTTP/1.1 429")
                        .contains("Retry-After: 1", "rate_limit_exceeded");
            }
            demo.model().await(HANGS, Generation.State.ENDED);
            Site.await(() -> isServed(demo));
        }
    }

    private static boolean isServed(Demo demo) {
        try (Wire wire = new Wire(demo.server())) {
            return wire.send(Wire.completion("acme", "a", false, "")).response().startsWith("HTTP/1.1 200");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Test
    void aClientThatStopsReadingIsClosedAndItsStreamHasNoCleanEnd() throws Exception {
        try (Demo demo = Demo.start(directory, server -> server.clientTimeout(SHORT));
                Wire wire = new Wire(demo.server())) {
            wire.send(Wire.completion("acme", ENDLESS, true, ",\"logprobs\":20")
                    .replace("Host:", "Connection: close\r\nHost:"));
            demo.model().await(ENDLESS, Generation.State.ENDED);

            assertThat(demo.model().generations.get(ENDLESS).tokenCount()).isLessThan(5_000);
            assertThat(wire.rest())
                    .contains("Transfer-Encoding: chunked")
                    .doesNotContain("[DONE]")
                    .doesNotEndWith(LAST_CHUNK);
        }
    }

    @Test
    void aClientThatReadsAgainGetsAllOfItsAnswer() throws Exception {
        try (Demo demo = Demo.start(directory, server -> server);
                Wire wire = new Wire(demo.server())) {
            wire.send(Wire.completion("acme", ENDLESS, true, ",\"logprobs\":20")
                    .replace("1000000", "   1800")
                    .replace("HTTP/1.1", "HTTP/1.0"));
            demo.model().await(ENDLESS, Generation.State.PAUSED);
            assertThat(isServed(demo)).isTrue();

            String events = wire.rest();
            assertThat(Pattern.compile("\"text\":\"(.*?)\"")
                            .matcher(events)
                            .results()
                            .map(text -> text.group(1))
                            .reduce(String::concat))
                    .contains(ENDLESS.repeat(1800 / ENDLESS.length()));
            assertThat(events).contains("\"finish_reason\":\"length\"").endsWith("data: [DONE]\n\n");
        }
    }

    @Test
    void aSlowModelIsWaitedForLongerThanASlowClient() throws Exception {
        try (Demo demo = Demo.start(directory, server -> server.clientTimeout(SHORT));
                Wire waiting = new Wire(demo.server()).send(Wire.completion("acme", HANGS, false, ""))) {
            demo.model().await(HANGS, Generation.State.RUNNING);
            for (String start : List.of(
                    "POST /v1/completions HTTP/1.1\r\nX: ",
                    Wire.post("acme", "/v1/completions", " ".repeat(9999)).strip() + "\r\n\r\n")) {
                try (Wire slow = new Wire(demo.server()).send(start)) {
                    assertThatThrownBy(() -> trickle(slow)).isInstanceOf(IOException.class);
                }
            }
            demo.model().generations.get(HANGS).finish();
            assertThat(waiting.response()).startsWith("HTTP/1.1 200").contains(HANGS, "\"length\"");
        }
    }

    private static void trickle(Wire wire) throws IOException, InterruptedException {
        for (int i = 0; i < 500; i++) {
            wire.send(" ");
            Thread.sleep(20);
        }
    }

    @Test
    void aConnectionServesManyRequestsEvenIfOneComesEarly() throws Exception {
        try (Demo demo = Demo.start(directory, server -> server);
                Wire wire = new Wire(demo.server())) {
            for (int i = 0; i < 20; i++) {
                assertThat(wire.send(Wire.completion("acme", "n" + i, true, "")).readThrough(LAST_CHUNK))
                        .contains("[DONE]");
                assertThat(wire.send(Wire.completion("acme", "n" + i, false, ""))
                                .response())
                        .contains("\"n" + i + "\"");
            }
            assertThat(wire.send(Wire.completion("ACME", "a", false, "")).response())
                    .startsWith("HTTP/1.1 401");

            wire.send(Wire.completion("acme", HANGS, true, "")).readThrough("data: ");
            wire.send(Wire.completion("acme", "early", false, ""));
            assertThat(isServed(demo)).isTrue();
            demo.model().generations.get(HANGS).finish();
            assertThat(wire.readThrough(LAST_CHUNK)).contains("[DONE]");
            assertThat(wire.response()).startsWith("HTTP/1.1 200").contains("\"early\"");
        }
    }

    @Test
    void anAnswerThatIsNotStreamedHasABoundedSize() throws Exception {
        try (Demo demo = Demo.start(directory, server -> server);
                Wire wire = new Wire(demo.server())) {
            assertThat(wire.send(Wire.completion("acme", ENDLESS, false, ",\"logprobs\":20"))
                            .response())
                    .contains("\"length\"");
            assertThat(demo.model().generations.get(ENDLESS).tokenCount())
                    .isLessThan(AnswerFormat.MAX_WHOLE_LOGPROBS / 10);
        }
    }

    @Test
    void closingLetsAnOpenAnswerFinishAndRefusesNewRequests() throws Exception {
        try (Demo demo = Demo.start(directory, server -> server);
                Wire wire = new Wire(demo.server())) {
            wire.send(Wire.completion("acme", HANGS, true, "")).readThrough("data: ");
            Thread closing = Thread.ofPlatform().start(demo.server()::close);
            Site.await(() -> !isServed(demo));

            demo.model().generations.get(HANGS).finish();
            assertThat(wire.rest()).contains("[DONE]").endsWith(LAST_CHUNK);
            closing.join();
        }
    }

    @Test
    void anEngineThatGivesUpIsAnErrorOfTheServer() throws Exception {
        try (Demo demo = Demo.start(directory, server -> server);
                Wire wire = new Wire(demo.server())) {
            wire.send(Wire.completion("acme", HANGS, true, "")).readThrough("data: ");
            demo.model().generations.get(HANGS).close();
            assertThat(wire.readThrough(LAST_CHUNK))
                    .contains("data: {\"error\":", "server_error")
                    .doesNotContain("[DONE]");
        }
    }
}
