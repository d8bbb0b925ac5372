package dev.holdgate.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.ped.internal.audit.Audit;
import dev.holdgate.testkit.McpHttpServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class McpContentTest extends GatewayRig {
    private static final String SCREENED =
            "{name: tools, effect: allow, class: MCP_CALL, verb: [tools/call, resources/read, prompts/get],"
                    + " content: [{name: order, pattern: 'ORD-\\d+|\\d{5}', action: redact, mark: X}, {name: key, pattern: 'sk-\\w+', action: deny}]}";
    private static final String TASKS = "{name: tasks, effect: allow, class: MCP_CALL, verb: tasks/result}";

    @BeforeEach
    void connect() throws IOException {
        rules(SCREENED, TASKS);
        start().greeted("2025-11-25");
    }

    private void answer(String method, String result) {
        server.handlers.put(method, (exchange, request) -> McpHttpServer.answer(exchange, request, result));
    }

    private static String quoted(Object json) {
        return json.toString().replace('"', '\'');
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        tools/call     | {'content':[{'type':'text','text':'see\\n%s'}],'isError':true}
        tools/call     | {'content':[],'structuredContent':{'%1$s':[{'id':'%1$s','text':'%1$s'}],'n':1.5}}
        tools/call     | {'content':[{'type':'resource','resource':{'uri':'o://%1$s','text':'%1$s'}}],'_meta':{'id':'%1$s'}}
        tools/call     | {'content':[{'type':'resource_link','name':'%s','size':123456}]}
        resources/read | {'contents':[{'uri':'o://a','text':'%s'}]}
        prompts/get    | {'description':'%1$s','messages':[{'role':'user','content':{'type':'text','text':'%1$s'}}]}
        """)
    void everyTextOfAResultIsRedactedAndCounted(String method, String result) throws IOException {
        answer(method, result.formatted("ORD-7"));

        JsonNode answer = client.ask(method, method.equals("resources/read") ? "{'uri':'o://a'}" : "{'name':'refund'}");

        assertThat(quoted(answer.get("result"))).isEqualTo(result.formatted("X"));
        site.awaitIdle();
        site.ped().checkpoint();
        List<Long> counts = new ArrayList<>();
        var _ = Audit.of(site.directory().resolve("state"))
                .list(act -> counts.addAll(act.matches().counts().values()));
        assertThat(counts)
                .containsExactly(result.chars().filter(unit -> unit == '%').count());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'ORD-7'                                 | 'X'
        12345                                   | 'X'
        {'content':[],'note':'ORD-7','n':12345} | {'content':[],'note':'X','n':'X'}
        {'content':['ORD-7',12345]}             | {'content':['X','X']}
        """)
    void scalarsAtTheTopOfAResultAreScreened(String result, String shown) throws IOException {
        answer("tools/call", result);

        assertThat(quoted(client.ask("tools/call", REFUND).get("result"))).isEqualTo(shown);
    }

    @Test
    void jsonInATextAndTextInABlobStayReadable() throws IOException {
        Base64.Encoder base64 = Base64.getEncoder();
        answer(
                "tools/call",
                "{'content':[{'text':'{\\'n\\':12345}'},{'resource':{'blob':'"
                        + base64.encodeToString("a,ORD-7".getBytes(UTF_8)) + "'}}]}");

        JsonNode content = client.ask("tools/call", REFUND).at("/result/content");

        assertThat(content.at("/0/text").asText()).isEqualTo("{\"n\":\"X\"}");
        assertThat(content.at("/1/resource/blob").asText()).isEqualTo(base64.encodeToString("a,X".getBytes(UTF_8)));
    }

    @Test
    void progressLogsAndErrorsAreScreenedAndKeepTheirNumbers() throws IOException {
        server.handlers.put(
                "tools/call",
                (exchange, request) -> McpHttpServer.events(
                        exchange,
                        "{'jsonrpc':'2.0','method':'notifications/progress','params':{'progressToken':"
                                + request.get("id") + ",'progress':12345,'message':'ORD-7'}}",
                        "{'jsonrpc':'2.0','method':'notifications/message','params':{'level':'info','data':'sk-1'}}",
                        "{'jsonrpc':'2.0','method':'notifications/message','params':{'level':'info','data':{'id':'ORD-7'}}}",
                        "{'jsonrpc':'2.0','id':" + request.get("id")
                                + ",'error':{'code':-32602,'message':'no ORD-7','data':[12345]}}"));

        assertThat(quoted(client.ask("tools/call", "{'name':'refund','_meta':{'progressToken':54321}}")
                        .get("params")))
                .isEqualTo("{'progressToken':54321,'progress':12345,'message':'X'}");
        assertThat(quoted(client.next().at("/params/data"))).isEqualTo("{'id':'X'}");
        assertThat(quoted(client.next().get("error"))).isEqualTo("{'code':-32602,'message':'no X','data':['X']}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'type':'text','text':'sk-hunter2'}",
                "{'type':'image','data':'iVBORw0KGgo='}",
                "{'x':{'a':1,'a':2}}"
            })
    void theModelLearnsThatAResultIsWithheld(String content) throws IOException {
        answer("tools/call", "{'content':[" + content + "]}");

        assertThat(client.call(REFUND)).contains("The call was made", "EF-012").doesNotContain("hunter2");
        assertThat(client.status()).isZero();
    }

    @Test
    void theWordsOfARefusalOverHttpAreLeftOut() throws IOException {
        server.handlers.put(
                "tools/call", (exchange, _) -> McpHttpServer.respond(exchange, 400, "text/plain", "no ORD-7"));

        assertThat(client.call(REFUND)).contains("400").doesNotContain("ORD");
    }

    @Test
    void aTasksResultIsScreenedByTheRulesOfItsCall() throws IOException {
        answer("tools/call", "{'task':{'taskId':'12345','status':'working'}}");
        answer("tasks/result", "{'content':[{'type':'text','text':'ORD-7'}]}");

        assertThat(client.ask("tools/call", "{'name':'refund','task':{}}")
                        .at("/result/task/taskId")
                        .asText())
                .isEqualTo("12345");
        assertThat(client.ask("tasks/result", "{'taskId':'12345'}")
                        .at("/result/content/0/text")
                        .asText())
                .isEqualTo("X");
    }

    @Test
    void aMatchInTheArgumentsNeverReachesTheServer() throws IOException {
        assertThat(client.call("{'name':'refund','arguments':{'a':'ORD-7'}}")).contains("did not run");
        assertThat(client.ask("resources/read", "{'uri':'o://ORD-7'}").has("error"))
                .isTrue();
        assertThat(server.received("ORD")).isEmpty();
    }
}
