package dev.holdgate.springai;

import static dev.holdgate.testkit.ChatPolicy.SECRET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.testkit.Script;
import dev.holdgate.testkit.Script.Finish;
import dev.holdgate.testkit.Site;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.ChatOptions;
import tools.jackson.databind.json.JsonMapper;

/** A secret reaches neither the application, an observation's handler, chat memory nor a tool. */
class ContentRulesTest extends WithProviders {
    private void assertNowhere(List<ChatResponse> responses) {
        List<Object> all = List.of(
                generations(responses).toList(),
                generations(observed).toList(),
                memory.get("chat"),
                tools.ran,
                responses.stream()
                        .map(each -> each.getMetadata().entrySet().toString())
                        .toList(),
                observed.stream()
                        .map(each -> each.getMetadata().entrySet().toString())
                        .toList());
        // Sealed text and acts' IDs are random, and may have any digits.
        assertThat((all + JsonMapper.shared().writeValueAsString(all))
                        .replaceAll("holdgate1\\.[\\w-]+|\\(act [^)]+\\)", ""))
                .doesNotContain("123-", "45-6", "6789");
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void aSecretSplitAtAnyPointOfAnyChannelGetsNowhere(Provider provider, boolean streamed) {
        ChatClient client = client(provider, "redact");
        // A whole response from these two has one text, however the script cuts it.
        boolean joined = !streamed && (provider == Provider.OPENAI || provider == Provider.OLLAMA);
        for (int cut = joined ? SECRET.length() - 1 : 1; cut < SECRET.length(); cut++) {
            forget();
            String head = SECRET.substring(0, cut);
            String tail = SECRET.substring(cut);
            server.willSay(
                    new Script().thinking(head, tail + "\n").tool("note", "{\"text\":\"" + head, tail + "\"}"),
                    new Script()
                            .thinking("Recall " + head)
                            .thinking(tail + " then")
                            .text("It is " + head)
                            .text(tail + " ok"));

            List<ChatResponse> responses = ask(client, streamed);

            assertThat(text(responses, 0)).isEqualTo("It is [REDACTED] ok");
            assertThat(thinking(responses)).endsWith("Recall [REDACTED] then");
            assertThat(tools.ran).isEmpty();
            Site.await(() -> observed.size() == 2);
            assertNowhere(responses);
        }
        assertThat(observed.getLast().getMetadata().getUsage().getTotalTokens()).isEqualTo(7);
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void aRuleThatDeniesEndsTheAnswerInAnyChannel(Provider provider, boolean streamed) {
        for (Script script : List.of(
                new Script().text("It is 123-4", "5-6789"),
                new Script().thinking("123-4", "5-6789").text("Fine"),
                new Script().tool("note", "{\"text\":\"123-4", "5-6789\"}"))) {
            server.willSay(script);

            assertThat(Site.denial(() -> ask(client(provider, "deny"), streamed))
                            .rule())
                    .isEqualTo("deny");
            assertThat(memory.get("chat")).noneMatch(AssistantMessage.class::isInstance);
            assertNowhere(List.of());
        }
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void thinkingHasRulesOfItsOwn(Provider provider, boolean streamed) {
        server.willSay(new Script().thinking("Recall ", SECRET).text("It is 234-56-7890"));

        List<ChatResponse> responses = ask(client(provider, "thoughts"), streamed);

        assertThat(text(responses, 0)).isEqualTo("It is 234-56-7890");
        assertThat(thinking(responses)).isEqualTo("Recall [REDACTED]");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void geminisPartsAndCandidatesEachStayInTheirOwnAnswer(int partsPerChunk) {
        server.willSay(new Script()
                .thinking("Hm 123-4")
                .text("It is 123-4")
                .thinking("5-6789 so")
                .text("5-6789 ok")
                .partsPerChunk(partsPerChunk)
                .candidate(new Script().text("Or 123", "-45-", "6789 too")));

        List<ChatResponse> responses = ask(client(Provider.GEMINI, "redact"), true);

        assertThat(List.of(text(responses, 0), text(responses, 1), thinking(responses)))
                .containsExactly("It is [REDACTED] ok", "Or [REDACTED] too", "Hm [REDACTED] so");
        assertNowhere(responses);
    }

    @Test
    void aThoughtThatWasHeldBackNeitherSplitsGeminisAnswerNorMakesItAThought() {
        server.willSay(new Script().thinking("Let me think").text("It is so"));

        ask(client(Provider.GEMINI, "redact"), true);

        assertThat(memory.get("chat").getLast().getText()).contains("It is so");
        assertThat(memory.get("chat").getLast().getMetadata()).containsEntry("isThought", false);
    }

    @ParameterizedTest
    @CsvSource({"OPENAI,STOP", "ANTHROPIC,end_turn", "OLLAMA,stop"})
    void textThatWasHeldBackComesBeforeTheOneStop(Provider provider, String stop) {
        server.willSay(new Script().text("Room ", "123"));

        List<String> events = generations(ask(client(provider, "redact"), true))
                .map(each -> each.getOutput().getText()
                        + (stop.equals(each.getMetadata().getFinishReason()) ? "<stop>" : ""))
                .filter(event -> !event.isEmpty())
                .toList();

        assertThat(events).containsExactly("Room ", "123", "<stop>");
    }

    @Test
    void aCandidateThatEndsEarlyGetsItsLastWordBeforeItsStop() {
        server.willSay(new Script().text("Room 123").candidate(new Script().text("a ", "b ", "c ", "d")));

        List<ChatResponse> responses = ask(client(Provider.OPENAI, "redact"), true);

        assertThat(text(responses, 1)).isEqualTo("a b c d");
        assertThat(generations(responses)
                        .filter(each ->
                                each.getOutput().getMetadata().get("index").equals(0L))
                        .map(each -> each.getOutput().getText() + "|"
                                + each.getMetadata().getFinishReason()))
                .endsWith("Room |null", "123|null", "|STOP");
    }

    @ParameterizedTest
    @EnumSource
    void theLastWordBeforeAToolCallReachesTheApplication(Provider provider) {
        server.willSay(new Script().text("Let me check").tool("now"), new Script().text(". Noon"));

        assertThat(text(ask(client(provider, "redact"), true), 0)).isEqualTo("Let me check. Noon");
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void anEndThatTheModelDidNotChooseHidesMostOfASecret(Provider provider, boolean streamed) {
        Script almost = new Script().text("It is ", "123-45-678");
        server.willSay(new Script().text("It is ", "123-45-678").finish(Finish.LENGTH), almost, almost);
        ChatClient client = client(provider, "redact");
        ChatClient stopping = client.mutate()
                .defaultOptions(ChatOptions.builder().stopSequences(List.of("9")))
                .build();

        assertThat(text(ask(client, streamed), 0)).isEqualTo("It is [REDACTED]");
        assertThat(text(ask(stopping, streamed), 0)).isEqualTo("It is [REDACTED]");
        assertThat(text(ask(client, streamed), 0)).isEqualTo("It is 123-45-678");
    }

    @Test
    void aModelThatIsNotGovernedKeepsItsObservations() {
        server.willSay(new Script().text("Hello"));
        governed("redact").chat(bare(Provider.OPENAI));

        bare(Provider.OPENAI).call("Well?");

        assertThat(text(observed, 0)).isEqualTo("Hello");
    }
}
