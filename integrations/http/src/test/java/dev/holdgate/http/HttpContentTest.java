package dev.holdgate.http;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.holdgate.Intent;
import dev.holdgate.ResultWithheldException;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpContentTest {
    private static final Intent API = Intent.to("api");

    private final AtomicInteger requests = new AtomicInteger();
    private volatile byte[] answer = {};
    private volatile String headerName = "X-Plain";
    private HttpServer server;
    private HttpDestination http;

    @AutoClose
    private final HttpClient client = HttpClient.newHttpClient();

    @AutoClose
    private Site site;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                requests.incrementAndGet();
                exchange.getResponseHeaders().add("X-Owner", "kim@example.org");
                exchange.getResponseHeaders().add(headerName, "1");
                exchange.sendResponseHeaders(200, answer.length == 0 ? -1 : answer.length);
                exchange.getResponseBody().write(answer);
            }
        });
        server.start();
        site = Site.open(directory, """
                destinations: {api: {type: http, address: '%s'}}
                rules:
                  - name: api
                    effect: allow
                    class: DATA_EXPORT
                    to: api
                    content:
                      - {name: email, pattern: '\\w+@example\\.org', action: redact}
                      - {name: order, pattern: 'ord-\\d+', action: redact}
                      - {name: key, pattern: 'sk-\\w+|127\\.0\\.0\\.1|top secret', action: deny}
                """.formatted(origin()));
        http = HttpDestination.of(site.egress(), client);
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private String origin() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private HttpRequest.Builder to(String target) {
        return HttpRequest.newBuilder(URI.create(origin() + target));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /users/kim%40example.org | a               | text/plain                        | a
            /?to=kim%40example.org   | a               | text/plain                        | a
            /?q=top+secret           | a               | text/plain                        | a
            /                        | kim@example.org | text/plain                        | a
            /                        | a               | text/plain                        | to kim@example.org
            /                        | a               | application/json                  | {"kim\\u0040example.org":1}
            /                        | a               | application/x-www-form-urlencoded | a=5%&to=kim%40example.org
            """)
    void aMatchInAnyPartOfARequestDeniesIt(String target, String header, String type, String body) {
        HttpRequest request = to(target)
                .header("X-Note", header)
                .header("Content-Type", type)
                .POST(BodyPublishers.ofString(body))
                .build();

        assertThat(Site.denial(() -> http.send(request, API)).reason()).contains("arguments match");
        assertThat(requests).hasValue(0);
    }

    @Test
    void aBodyThatIsNotTextIsNotSent() {
        HttpRequest request = to("/").POST(BodyPublishers.ofString("kim@example.org", UTF_16LE))
                .build();

        assertThat(Site.denial(() -> http.send(request, API)).reason()).contains("cannot screen a body that is binary");
        assertThat(requests).hasValue(0);
    }

    @Test
    void theOriginAndTheCredentialsPassAndTheResponseIsRedacted() {
        answer = "{\"note\": \"Write to\\nkim@example.org\"}".getBytes(UTF_8);

        HttpResponse<byte[]> response =
                http.send(to("/").header("Authorization", "Bearer sk-ours").build(), API);

        assertThat(response.body()).asString(UTF_8).isEqualTo("{\"note\": \"Write to\\n[REDACTED]\"}");
        assertThat(response.headers().firstValue("x-owner")).hasValue("[REDACTED]");
        assertThat(response.headers().firstValueAsLong("content-length")).hasValue(response.body().length);
    }

    @Test
    void theNamesOfAResponsesHeadersAreScreenedToo() {
        assertThat(http.send(to("/").build(), API).headers().firstValue("x-plain"))
                .hasValue("1");

        headerName = "x-ord-77";
        assertThat(http.send(to("/").build(), API).headers().map().keySet())
                .contains("x-owner")
                .noneMatch(name -> name.contains("77") || name.contains("REDACTED"));

        headerName = "x-sk-theirs";
        assertThatThrownBy(() -> http.send(to("/").build(), API)).isInstanceOf(ResultWithheldException.class);
    }

    @Test
    void aResponseThatIsDeniedOrIsNotTextIsWithheld() {
        for (byte[] body :
                List.of("sk-theirs".getBytes(UTF_8), "sk-theirs".getBytes(UTF_16LE), new byte[] {31, -117, 8})) {
            answer = body;

            assertThatThrownBy(() -> http.send(to("/").build(), API)).isInstanceOf(ResultWithheldException.class);
        }
        site.ped().checkpoint();
        assertThat(site.audit()).hasSize(3).containsOnly("DATA_EXPORT RELEASED");
    }
}
