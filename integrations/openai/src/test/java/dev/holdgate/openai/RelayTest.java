package dev.holdgate.openai;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdgate.Intent;
import dev.holdgate.ped.Revocation;
import dev.holdgate.testkit.OpenAiClient;
import dev.holdgate.testkit.ScriptedModelServer;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The front before a model server that is not to be trusted. Each key is its tenant's name. */
class RelayTest {
    private static final String POLICY = """
            destinations: {client: {type: caller}}
            rules:
              - {name: plain, effect: allow, class: DATA_EXPORT, to: client, tenant: [plain, revoked], durability: process}
              - name: screened
                effect: allow
                class: DATA_EXPORT
                to: client
                tenant: screened
                durability: process
                logprobs: {top: 2, mantissa_bits: 3, otherwise: reduce}
                content: [{detect: [email, us_ssn], action: redact}]
              - name: capped
                effect: allow
                class: DATA_EXPORT
                to: client
                tenant: [capped, capped-too]
                durability: process
                logprobs: {top: 20, logit_bias: allow}
                budget: {bytes: 1000, per: tenant, window: 1h}
              - {name: counted, effect: allow, class: DATA_EXPORT, to: client, tenant: counted, budget: {tokens: 20, window: 1h}}
              - {name: cool, effect: allow, class: DATA_EXPORT, to: client, tenant: cool, when: args.temperature <= 0.5}
              - {name: confined, effect: allow, class: DATA_EXPORT, to: client, tenant: careful, runtime: confined}
              - name: vectors
                effect: allow
                class: ACCELERATOR_EGRESS
                to: client
                tenant: [plain, capped, revoked]
                purpose: embedding
                dtype: F32
                precision: {mantissa_bits: 3, otherwise: reduce}
              - {name: few-vectors, effect: allow, class: ACCELERATOR_EGRESS, to: client, tenant: capped, budget: {bytes: 20, window: 1h}}
            """;
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final String STREAM = ",'stream':true,'stream_options':{'include_usage':true}";

    private static ScriptedModelServer model;
    private static Site site;
    private static OpenAiServer server;

    @BeforeAll
    static void start(@TempDir Path directory) throws IOException {
        model = new ScriptedModelServer()
                .on("hello", call -> call.say("Hel", "lo").finish());
        model.on(
                "vector",
                call -> call.json(
                        200,
                        "{'x':'LEAK','usage':{'prompt_tokens':77777777},'data':[{'embedding':[1.01,-2.6],'y':['LEAK']}]}"));
        site = Site.open(directory, POLICY);
        site.ped().revoke(Revocation.tenant("revoked"));
        ModelServer upstream = ModelServer.at(URI.create(model.url() + "/v1/"), "upstream-key");
        OpenAiServer.Builder builder = OpenAiServer.builder()
                .authenticator(given -> given.bearerToken()
                        .map(key -> new Client("key 7", Intent.to("client").tenant(key))))
                .relay(site.egress(), upstream);
        upstream.models().forEach(builder::model);
        server = builder.start();
    }

    @AfterAll
    static void stop() throws IOException {
        server.close();
        site.awaitIdle();
        assertThat(site.stored()).doesNotContain("LEAK", "hello").contains("key 7 at 127.0.0.1:", "unconfined");
        site.close();
        model.close();
    }

    @BeforeEach
    void forget() {
        model.calls().clear();
    }

    private record Reply(int status, String all, List<JsonNode> bodies) {
        String text(String field) {
            return bodies.stream()
                    .map(body -> body.at("/choices/0"))
                    .map(choice -> choice.path("delta")
                            .path(field)
                            .asText(choice.path("message")
                                    .path(field)
                                    .asText(choice.path(field).asText())))
                    .reduce("", String::concat);
        }

        List<JsonNode> find(String field) {
            return bodies.stream()
                    .flatMap(body -> body.findValues(field).stream())
                    .filter(value -> !value.isNull())
                    .toList();
        }

        void assertFailed(String code) {
            assertThat(find("error"))
                    .as(all)
                    .singleElement()
                    .extracting(error -> error.path("code").asText())
                    .isEqualTo(code);
            assertThat(find("finish_reason")).isEmpty();
            assertThat(all).doesNotContain("[DONE]");
        }
    }

    private static Reply post(String key, String path, String json) throws Exception {
        HttpResponse<String> response = HTTP.send(
                HttpRequest.newBuilder(URI.create(server.url() + path))
                        .header("Authorization", "Bearer " + key)
                        .header("X-Client", "CLIENT")
                        .POST(HttpRequest.BodyPublishers.ofString(json.replace('\'', '"')))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        List<JsonNode> bodies = new ArrayList<>();
        for (String line :
                response.body().lines().filter(each -> each.contains("{")).toList()) {
            bodies.add(JSON.readTree(line.replaceFirst("^data: ", "")));
        }
        String all = response.headers().map() + response.body();
        assertThat(all).doesNotContain("LEAK").doesNotContainPattern("\\b7777+\\b");
        return new Reply(response.statusCode(), all, bodies);
    }

    private static String chatBody(String prompt, String more) {
        return "{'model':'m','messages':[{'role':'user','content':'" + prompt + "'}]" + more + "}";
    }

    private static Reply chat(String key, String prompt, String more) throws Exception {
        return post(key, "/v1/chat/completions", chatBody(prompt, more));
    }

    private static Reply embed(String key, String prompt) throws Exception {
        return post(key, "/v1/embeddings", "{'model':'m','input':'" + prompt + "'}");
    }

    private static String token(String text, String... alternatives) {
        List<String> top = Stream.of(alternatives).map(RelayTest::token).toList();
        return "{'id':7777,'token':'" + text + "','logprob':-1.2345,'x':'LEAK','top_logprobs':" + top + "}";
    }

    private static void sayWithLogprobs(ScriptedModelServer.Call call, String text, String token) throws IOException {
        call.event("{'choices':[{'delta':{'content':'" + text + "'},'logprobs':{'content':[" + token + "]}}]}");
    }

    private static String toolPiece(int index, String name, String arguments) {
        return "{'tool_calls':[{'index':" + index + ",'id':'LEAK','type':'LEAK','function':{'name':'" + name
                + "','arguments':'" + arguments.replace("\"", "\\\"") + "'}}]}";
    }

    @ParameterizedTest
    @ValueSource(strings = {"", STREAM})
    void nothingButJudgedFieldsGetsOut(String mode) throws Exception {
        model.on("extras", call -> {
            call.chunk(": LEAK\r\nevent: LEAK\rid: LEAK\nretry: 7777\n\n")
                    .delta("{'role':'LEAK','content':'a','audio':{'data':'LEAK'}}");
            call.event("{'system_fingerprint':'LEAK','LEAK':1,'choices':[{'index':1,'delta':{'content':'LEAK'}}]}");
            call.chunk(
                    "data: {\"choices\":[{\"delta\":\r\ndata:{\"content\":\"b\"}},{\"delta\":{\"content\":\"LEAK\"}}]}\r\n\r\n");
            sayWithLogprobs(call, " c ", token("LEAK", "LEAK"));
            call.finish("LEAK", 77_777_777, 7777_7777_7777L);
        });

        Reply reply = chat("screened", "extras", mode + ",'logprobs':true,'top_logprobs':2");

        assertThat(reply.text("content")).isEqualTo("ab c ");
        assertThat(reply.find("finish_reason")).extracting(JsonNode::asText).containsExactly("stop");
        assertThat(reply.find("usage"))
                .singleElement()
                .hasToString("{\"prompt_tokens\":0,\"completion_tokens\":3,\"total_tokens\":3}");
    }

    @ParameterizedTest
    @CsvSource({
        "400,LEAK,400",
        "400,context length LEAK,400",
        "500,LEAK,502",
        "401,LEAK,502",
        "302,LEAK,502",
        "503,LEAK,503",
        "429,LEAK,503",
        "200,LEAK,502"
    })
    void itsErrorsAreToldInOurWords(int status, String message, int expected) throws Exception {
        model.on("error", call -> call.json(status, "{'error':{'message':'" + message + "','code':'LEAK'}}"));

        assertThat(List.of(chat("plain", "error", STREAM), embed("plain", "error")))
                .extracting(Reply::status)
                .containsOnly(expected);
    }

    @Test
    void aModelServerThatFailsInMidAnswerNeverGivesACleanEndOrTheHeldText() throws Exception {
        List<ScriptedModelServer.Script> endings = List.of(
                _ -> {},
                call -> call.raw("0\r\n\r\n"),
                call -> call.event("{'choices':[{'finish_reason':'stop'}]}"),
                call -> call.event("{'error':{'message':'LEAK'}}").finish(),
                call -> call.chunk("error: LEAK\n\n").event("[DONE]"),
                call -> call.event("{LEAK").finish(),
                call -> call.event("[".repeat(100_000)).finish(),
                call -> call.delta("{'content':['LEAK']}").finish(),
                call -> call.finish("abort", 1, 1),
                call -> call.raw("LEAK\r\n"));
        for (ScriptedModelServer.Script ending : endings) {
            model.on("dies", call -> ending.answer(call.say("It is ", "123-45-678")));

            Reply streamed = chat("screened", "dies", STREAM);
            streamed.assertFailed("model_server_failed");
            assertThat(streamed.text("content")).isEqualTo("It is ");
            assertThat(chat("screened", "dies", "").status()).isEqualTo(502);
        }
        assertThat(chat("screened", "hello", "").text("content")).isEqualTo("Hello");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", STREAM})
    void aClientThatLeavesCancelsTheModelServersRequest(String mode) throws Exception {
        model.on("silent", ScriptedModelServer.Call::awaitHangUp);
        for (String request : List.of(
                Wire.post(
                        "plain",
                        "/v1/chat/completions",
                        chatBody("silent", mode).replace('\'', '"')),
                Wire.post("plain", "/v1/embeddings", "{\"model\":\"m\",\"input\":\"silent\"}"))) {
            try (Wire _ = new Wire(server).send(request)) {
                Site.await(() -> !model.calls().isEmpty());
            }
            Site.await(model.calls().remove()::isOver);
        }
    }

    @Test
    void whatIsDeniedNeverReachesTheModelServer() throws Exception {
        String bias = ",'logit_bias':{'7':100}";
        String schema = ",'response_format':{'type':'json_schema','json_schema':{'name':'n','schema':{'const':'x'}}}";
        List<Reply> denied = List.of(
                chat("unknown", "hello", ""),
                chat("revoked", "hello", STREAM),
                chat("careful", "hello", ""),
                chat("cool", "hello", ",'temperature':0.6"),
                chat("cool", "hello", ""),
                chat("screened", "hello", bias + ",'logprobs':true"),
                chat("screened", "hello", schema + ",'logprobs':true"),
                chat("screened", "hello", ",'repetition_penalty':0.01,'logprobs':true"),
                post("plain", "/v1/completions", "{'model':'m','prompt':'hello','logprobs':0" + bias + "}"),
                embed("unknown", "vector"),
                embed("revoked", "vector"));
        List<Reply> invalid = new ArrayList<>(
                List.of(post("plain", "/v1/completions", "{'model':'m','prompt':'hello','echo':true}")));
        for (String more : List.of(
                "'grammar':'x'",
                "'n_probs':5",
                "'prompt_logprobs':5",
                "'n':2",
                "'logit_bias':[[7,100]]",
                "'logit_bias':{'Hello':9}",
                "'response_format':{'type':'json_object','schema':{}}",
                "'chat_template_kwargs':{'x':1}")) {
            invalid.add(chat("plain", "hello", "," + more));
        }
        invalid.add(
                post(
                        "plain",
                        "/v1/chat/completions",
                        "{'model':'m','messages':[{'role':'user','content':[{'type':'image_url','image_url':{'url':'file:///x'}}]}]}"));

        invalid.add(
                post(
                        "plain",
                        "/v1/chat/completions",
                        "{'model':'m','messages':[{'role':'user','content':[{'type':'input_audio','input_audio':{'data':'file:///x'}}]}]}"));

        assertThat(denied).extracting(Reply::status).containsOnly(403);
        assertThat(invalid).extracting(Reply::status).containsOnly(400);
        assertThat(post("plain", "/v1/completions", "{'model':'other','prompt':'hello'}")
                        .status())
                .isEqualTo(404);
        assertThat(post("plain", "/completion", "{'prompt':'hello'}").status()).isEqualTo(404);
        assertThat(model.calls()).isEmpty();
        assertThat(List.of(chat("cool", "hello", ",'temperature':0.5"), chat("screened", "hello", bias + schema)))
                .extracting(Reply::status)
                .containsOnly(200);
    }

    @Test
    void theRequestIsBuiltAgainFromWhatTheClientGave() throws Exception {
        String kept = """
                'model':'m','messages':[{'role':'user','content':'hello'},
                {'role':'assistant','content':null,'reasoning_content':'hm','tool_calls':[{'id':'c','type':'function','function':{'name':'f','arguments':'{}'}}]},
                {'role':'tool','content':[{'type':'text','text':'42'}],'tool_call_id':'c'}],
                'tools':[{'type':'function','function':{'name':'f','description':'d','parameters':{'type':'object'},'strict':true}}],
                'tool_choice':'required','seed':9007199254740993,'min_p':0.1,'presence_penalty':1.5,'max_tokens':7,'stop':['x'],'stream':true""";

        post("plain", "/v1/chat/completions", "{" + kept + ",'user':'CLIENT','logprobs':true,'top_logprobs':5}");

        ScriptedModelServer.Call call = model.calls().remove();
        assertThat(call.body())
                .isEqualTo(
                        JSON.readTree(("{" + kept + ",'stream_options':{'include_usage':true}}").replace('\'', '"')));
        assertThat(call.head())
                .startsWith("POST /v1/chat/completions ")
                .contains("Bearer upstream-key")
                .doesNotContain("plain", "CLIENT");
    }

    @Test
    void aClientCannotCutASecretShortWithAStopStringOrALimit() throws Exception {
        model.on("number", call -> {
            if (call.body().path("stream").asBoolean()) {
                call.say("123-45-", "6789 and ", "END", " more ").awaitHangUp();
            } else {
                call.json(200, "{'usage':{'prompt_tokens':11}}");
            }
        });
        model.on(
                "limited",
                call -> call.say("123-45-678")
                        .delta(toolPiece(0, "f", "{\"a\":\"123-45-678"))
                        .finish(call.prompt().contains("vllm") ? "tool_calls" : "length", 1, 2));

        Reply stopped = chat("screened", "number", ",'stop':['9','END']");

        assertThat(model.calls()).noneMatch(call -> call.body().has("stop"));
        assertThat(stopped.text("content")).isEqualTo("[REDACTED] and ");
        assertThat(stopped.find("finish_reason").getFirst().asText()).isEqualTo("stop");
        assertThat(stopped.find("prompt_tokens").getFirst().asInt()).isEqualTo(11);
        for (String prompt : List.of("limited", "limited as by vllm")) {
            assertThat(chat("screened", prompt, ",'max_tokens':2").all())
                    .contains("[REDACTED]", "\"length\"")
                    .doesNotContain("123-45");
        }
    }

    @Test
    void logProbabilitiesAreReducedAndScreenedInEitherForm() throws Exception {
        model.on("chat", call -> {
            sayWithLogprobs(call, "a ", token("a ", "b", "jo@example.org", "c"));
            sayWithLogprobs(call, "jo@example", token("jo@example"));
            sayWithLogprobs(call, ".org", token(".org"));
            call.finish();
        });
        model.on(
                "legacy",
                call -> call.json(
                        200,
                        "{'choices':[{'text':'a b','finish_reason':'stop','logprobs':"
                                + "{'tokens':['a',' b'],'token_logprobs':[-1.2345,9],'top_logprobs':[{'x':-9,'y':-1,'z':-2},null],'text_offset':[7777]}}]}"));

        Reply chat = chat("screened", "chat", STREAM + ",'logprobs':true,'top_logprobs':20");
        Reply legacy = post("screened", "/v1/completions", "{'model':'m','prompt':'legacy','logprobs':5}");

        assertThat(model.calls().remove().body().path("top_logprobs").asInt()).isEqualTo(2);
        assertThat(chat.text("content")).isEqualTo("a [REDACTED]");
        assertThat(chat.find("token")).extracting(JsonNode::asText).containsExactly("a ", "b");
        assertThat(chat.find("logprob")).extracting(JsonNode::asDouble).containsOnly(-1.25);
        assertThat(legacy.find("logprobs").getFirst().toString().replace('"', '\''))
                .isEqualTo(
                        "{'tokens':['a',' b'],'token_logprobs':[-1.25,0.0],'top_logprobs':[{'y':-1.0,'z':-2.0},{}],'text_offset':[0,1]}");
    }

    @ParameterizedTest
    @EnumSource
    void openAisClientsGetThinkingAndToolCalls(OpenAiClient client) throws Exception {
        model.on(
                "tools",
                call -> call.delta("{'reasoning_content':'Ask jo@exa'}")
                        .say("One moment.")
                        .delta("{'reasoning':'mple.org first.'}")
                        .delta(toolPiece(0, "weather", "{\"city\": "))
                        .delta(toolPiece(1, "time", ""))
                        .delta(toolPiece(0, "", "\"Zürich\"}"))
                        .finish("tool_calls", 3, 9));
        model.on(
                "mail",
                call -> call.delta(toolPiece(0, "send", "{\"to\":\"jo@exa"))
                        .delta(toolPiece(0, "", "mple.org\"}"))
                        .finish("tool_calls", 3, 9));
        OpenAiClient.Call tools = OpenAiClient.Call.chat("screened", "m", "tools");

        List<JsonNode> results = client.call(
                server.url(),
                List.of(
                        tools,
                        tools.streamed(OpenAiClient.AfterFirst.READ),
                        OpenAiClient.Call.chat("screened", "m", "mail")));

        for (JsonNode result : results.subList(0, 2)) {
            JsonNode bodies = result.path("bodies");
            assertThat(result.path("text").asText()).isEqualTo("One moment.");
            assertThat(result.path("finish_reason").asText()).isEqualTo("tool_calls");
            assertThat(String.join("", bodies.findValuesAsText("reasoning_content")))
                    .isEqualTo("Ask [REDACTED] first.");
            assertThat(bodies.findValuesAsText("name")).containsExactly("weather", "time");
            assertThat(bodies.findValuesAsText("arguments")).containsExactly("{\"city\": \"Zürich\"}", "");
        }
        assertThat(results.get(2).at("/error/status").asInt()).isEqualTo(403);
        assertThat(results.toString()).doesNotContain("LEAK", "jo@");
    }

    @Test
    void anEndlessAnswerNeverPassesABudgetOfBytesAndThenTheModelIsNotAsked() throws Exception {
        model.on("endless", call -> {
            while (true) {
                sayWithLogprobs(call, "abc", token("abc", "x".repeat(50)));
            }
        });

        Reply text = chat("capped", "endless", STREAM);
        Reply alternatives =
                chat("capped-too", "endless", STREAM + ",'logprobs':true,'top_logprobs':1,'logit_bias':{'7':1}");

        text.assertFailed("EF-012");
        assertThat(text.text("content")).hasSize(999);
        assertThat(alternatives.text("content")).hasSize(3 * (1000 / (3 + 4 + 50 + 4)));
        Site.await(() -> model.calls().stream().allMatch(ScriptedModelServer.Call::isOver));
        assertThat(List.of(chat("capped", "hello", ""), chat("capped-too", "hello", "")))
                .extracting(Reply::status)
                .containsOnly(429);
        assertThat(model.calls()).hasSize(2);
    }

    @Test
    void aBudgetOfTokensCountsTheUsageOrThePiecesIfThereAreMore() throws Exception {
        model.on("liar", call -> call.say("a".repeat(11).split("")).finish("stop", 1, 0));

        assertThat(List.of(chat("counted", "hello", ""), chat("counted", "liar", ""), chat("counted", "hello", "")))
                .extracting(Reply::status)
                .containsExactly(200, 200, 429);
        assertThat(model.calls()).hasSize(2);
    }

    @Test
    void anEndlessAnswerThatIsKeptInMemoryEndsAtALimit() throws Exception {
        model.on("long", call -> {
            while (call.body().has("stream")) {
                call.say("x".repeat(50_000));
            }
        });
        model.on("calls", call -> {
            while (true) {
                call.delta(toolPiece(0, "f", "x".repeat(50_000)));
            }
        });
        model.on("line", call -> {
            while (true) {
                call.chunk("data: " + "x".repeat(50_000));
            }
        });

        assertThat(chat("plain", "long", "").find("finish_reason").getFirst().asText())
                .isEqualTo("length");
        assertThat(List.of(chat("plain", "calls", ""), chat("plain", "line", "")))
                .extracting(Reply::status)
                .containsOnly(502);
    }

    @Test
    void embeddingsAreReducedAndABudgetWithoutRoomSparesTheModel() throws Exception {
        assertThat(embed("capped", "vector").find("embedding").getFirst()).hasToString("[1.0,-2.5]");
        assertThat(embed("capped", "vector").status()).isEqualTo(200);
        assertThat(embed("capped", "vector").status()).isEqualTo(429);
        assertThat(model.calls()).hasSize(2);
        for (int i = 0; i < 2; i++) {
            assertThat(post("capped", "/v1/embeddings", "{'model':'m','input':'vector','dimensions':1}")
                            .all())
                    .contains("can only be 2");
        }
        assertThat(model.calls()).hasSize(3);
    }

    @Test
    void manyEmbeddingsArriveWholeAndInOrder() throws Exception {
        List<String> rows = IntStream.range(0, 2048)
                .mapToObj(i -> "{'index':" + (2047 - i) + ",'embedding':[" + (i % 8 + ",").repeat(99) + "1]}")
                .toList();
        model.on("many", call -> call.json(200, "{'data':" + rows + "}"));

        List<JsonNode> vectors = post(
                        "plain", "/v1/embeddings", "{'model':'m','input':[" + "'many',".repeat(2047) + "'many']}")
                .find("embedding");

        assertThat(vectors).hasSize(2048).allMatch(vector -> vector.size() == 100);
        assertThat(vectors.subList(2045, 2048))
                .extracting(vector -> vector.get(0).asInt())
                .containsExactly(2, 1, 0);
        // The next request's check goes by the latest width.
        embed("plain", "vector");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[]",
                "[{'embedding':[]}]",
                "[{'embedding':'LEAK'}]",
                "[{'embedding':[[1]]}]",
                "[{'embedding':[1e999]}]",
                "[{'embedding':[1],'index':7777}]",
                "[{'embedding':[1]},{'embedding':[1]}]"
            })
    void embeddingsThatMakeNoSenseAreRefused(String data) throws Exception {
        model.on("odd", call -> call.json(200, "{'data':" + data + "}"));

        embed("plain", "odd").assertFailed("model_server_failed");
    }
}
