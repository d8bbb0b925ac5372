package dev.holdgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome;
import dev.holdgate.testkit.Guide;
import dev.holdgate.testkit.Recipient;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpDestinationTest {
    private static final Intent TO_CRM = Intent.to("crm");

    @AutoClose
    private final HttpClient client = HttpClient.newHttpClient();

    @AutoClose
    private Recipient server;

    @AutoClose
    private Site site;

    private HttpDestination http;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        server = new Recipient();
        site = Site.open(directory, """
            destinations: {crm: {type: http, address: '%s'}}
            rules:
              - {name: notes, effect: allow, class: DATA_EXPORT, to: crm, verb: POST, when: args.path.startsWith("/notes/")}
              - {name: held, effect: review, when: has(args.query.review)}
            """.formatted(server.origin()));
        http = HttpDestination.of(site.egress(), client);
    }

    @Test
    void theCanonicalRequestIsSentAndNoneOfItIsLogged() throws IOException {
        HttpRequest request = server.post(
                        "/x/../%6eotes/.//a%2fb?q=%c3%a9%7e#part", "{ \"z\": 5e1, \"a\": \"canary\" }")
                .build();

        assertThat(http.send(request, TO_CRM).statusCode()).isEqualTo(200);

        assertThat(server.received())
                .map(got -> got.target() + " " + got.body())
                .containsExactly("/notes//a%2Fb?q=%C3%A9~ {\"a\":\"canary\",\"z\":50}");
        assertThat(site.stored()).contains(server.origin()).doesNotContain("canary", "/notes//", "a%2Fb", "%C3%A9");
    }

    @ParameterizedTest
    @CsvSource({
        "/admin, EF-012",
        "/notes/../admin, EF-012",
        "/notes/%2e%2E/admin, EF-012",
        "/notes/..%2fadmin, EF-001",
        "/notes/..;/admin, EF-001",
        "/notes/a/../.., EF-012"
    })
    void noSpellingOfAnotherPathGetsThrough(String target, String code) {
        assertThat(Site.denial(() -> http.send(server.post(target, "{}").build(), TO_CRM))
                        .code()
                        .id())
                .isEqualTo(code);
        assertThat(server.received()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "X-HTTP-Method-Override, DELETE",
        "Content-Encoding, gzip",
        "Content-Type, application/json; charset=utf-16"
    })
    void aHeaderThatChangesHowTheRequestReadsIsRefused(String name, String value) {
        assertThat(Site.denial(() -> http.send(
                                server.post("/notes/a", "{}")
                                        .setHeader(name, value)
                                        .build(),
                                TO_CRM))
                        .code())
                .isEqualTo(Code.MALFORMED_ACT);
        assertThat(server.received()).isEmpty();
    }

    @Test
    void anotherOriginUnderTheSameNameIsDenied() throws IOException {
        try (Recipient other = new Recipient()) {
            assertThat(Site.denial(() -> http.send(other.post("/notes/a", "{}").build(), TO_CRM))
                            .code())
                    .isEqualTo(Code.DESTINATION_MISMATCH);
            assertThat(other.received()).isEmpty();
        }
    }

    @Test
    void aRedirectIsNotFollowed() {
        server.answer(() -> 307);

        assertThat(http.send(server.post("/notes/a", "{}").build(), TO_CRM).statusCode())
                .isEqualTo(307);
        assertThat(server.received()).hasSize(1);
        try (HttpClient following = HttpClient.newBuilder()
                .followRedirects(HttpClient.Redirect.NORMAL)
                .build()) {
            assertThatIllegalArgumentException().isThrownBy(() -> HttpDestination.of(site.egress(), following));
        }
    }

    @Test
    void theBodyIsReadOnceAndAReviewerSeesNoCredential() {
        byte[] body = "first".getBytes(UTF_8);
        HttpRequest request = HttpRequest.newBuilder(URI.create(server.origin() + "/notes/a?review"))
                .header("Authorization", "Bearer hunter2")
                .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                .build();
        var review = site.approveAfter(() -> Arrays.fill(body, (byte) 'x'));

        http.send(request, TO_CRM);

        assertThat(server.received().getFirst().body()).isEqualTo("first");
        assertThat(server.received().getFirst().headers().getFirst("Authorization"))
                .isEqualTo("Bearer hunter2");
        assertThat(review.join().act().toString()).contains("first").doesNotContain("hunter2");
    }

    @Test
    void aLargeBinaryBodyIsSentAsItIs() {
        http.send(
                server.post("/notes/a", "")
                        .setHeader("Content-Type", "application/octet-stream")
                        .POST(HttpRequest.BodyPublishers.ofByteArray(new byte[8 << 20]))
                        .build(),
                TO_CRM);

        assertThat(server.received().getFirst().body()).hasSize(8 << 20);
    }

    @Test
    void anEndlessBodyIsRefused() {
        var endless = HttpRequest.BodyPublishers.ofByteArrays(
                () -> Stream.generate(() -> new byte[1 << 16]).iterator());

        assertThat(Site.denial(() -> http.send(
                                server.post("/notes/a", "").POST(endless).build(), TO_CRM))
                        .reason())
                .contains("more than 8388608 bytes");
    }

    @Test
    void aLostResponseIsInDoubtAndARefusedConnectionIsNot() {
        HttpRequest request = server.post("/notes/a", "{}").build();
        server.answer(() -> Recipient.DROP);

        assertThat(catchThrowableOfType(NotReleasedException.class, () -> http.send(request, TO_CRM))
                        .outcome())
                .isInstanceOf(Outcome.InDoubt.class);
        assertThat(server.received()).hasSize(1);
        server.close();
        assertThat(Site.denial(() -> http.send(request, TO_CRM)).rule()).isEqualTo("destination:io");
    }

    @Test
    void theGuideCompiles() throws IOException {
        Guide.compile(
                "docs/actions.md#HTTP", "java.net.http dev.holdgate.http", "HttpClient client;", site.directory());
    }
}
