package dev.holdgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.testkit.Recipient;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The server reads the request that the policy read. */
class OneReadingTest {
    private static final String LOOSE = "{ \"z\": 5.0,\n  \"a\": \"\\u00e9\" }";

    @AutoClose
    private final HttpClient client = HttpClient.newHttpClient();

    @AutoClose
    private Recipient server;

    @AutoClose
    private Site site;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        server = new Recipient();
        site = Site.open(directory, """
            destinations: {crm: {type: http, address: '%s'}}
            rules:
              - {name: small, effect: allow, class: DATA_EXPORT, to: crm, durability: process, when: act.bytes < 2000}
              - {name: no-deletes, effect: deny, class: DATA_EXPORT, tenant: acme, verb: DELETE}
            """.formatted(server.origin()));
    }

    private Recipient.Received send(HttpRequest.Builder request) {
        HttpDestination.of(site.egress(), client)
                .send(request.build(), Intent.to("crm").tenant("acme"));
        return server.received().getLast();
    }

    private Denied denied(HttpRequest.Builder request) {
        Denied denial = Site.denial(() -> send(request));
        assertThat(server.received()).isEmpty();
        return denial;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        /a                  | {"maxAmount":1,"maxamount":1000000}
        /a                  | [{"order":{"to":"ann","TO":"eve"}}]
        /a?limit=1&LIMIT=99 | {}
        """)
    void keysThatDifferOnlyInCaseAreRefused(String target, String body) {
        assertThat(denied(server.post(target, body)).code()).isEqualTo(Code.MALFORMED_ACT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"delete", "Delete", "dELETE"})
    void aDeniedMethodIsDeniedInAnyCase(String method) {
        assertThat(denied(server.post("/a", "").method(method, HttpRequest.BodyPublishers.noBody()))
                        .rule())
                .isEqualTo("no-deletes");
    }

    @ParameterizedTest
    @ValueSource(strings = {"address: 'http://127.0.0.1:%d/'", "address: 'HTTP://127.0.0.1:%d'", "verb: post"})
    void aDenyHoldsHoweverThePolicySpellsIt(String selector) {
        site.close();
        site = Site.open(site.directory(), """
            destinations: {crm: {type: http, address: '%s'}}
            rules:
              - {name: all, effect: allow, class: DATA_EXPORT, to: crm}
              - {name: barred, effect: deny, class: DATA_EXPORT, tenant: acme, %s}
            """.formatted(
                server.origin(), selector.formatted(URI.create(server.origin()).getPort())));

        assertThat(denied(server.post("/a", "{}")).rule()).isEqualTo("barred");
    }

    @Test
    void theMethodThatWasCheckedIsSent() {
        assertThat(send(server.post("/a", "").method("patch", HttpRequest.BodyPublishers.ofString("{}")))
                        .method())
                .isEqualTo("PATCH");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        /a?_method=DELETE                | application/json                  | {}
        /a?x-http-method-override=DELETE | application/json                  | {}
        /a                               | application/json                  | {"_method":"DELETE"}
        /a                               | application/x-www-form-urlencoded | a=1&%5Fmethod=DELETE
        /a                               | multipart/form-data; boundary=b   | Content-Disposition: form-data; name="_method"
        /a?q=1;admin=true                | application/json                  | {}
        """)
    void aParameterThatChangesHowTheRequestReadsIsRefused(String target, String type, String body) {
        assertThat(denied(server.post(target, body).setHeader("Content-Type", type))
                        .code())
                .isEqualTo(Code.MALFORMED_ACT);
    }

    @Test
    void aHeaderWithUnderscoresCannotStandInForOneWithHyphens() {
        assertThat(denied(server.post("/a", "{}").header("X_HTTP_Method_Override", "DELETE"))
                        .code())
                .isEqualTo(Code.MALFORMED_ACT);
        assertThat(denied(server.post("/a", "{}").header("X-Role", "user").header("X_Role", "admin"))
                        .code())
                .isEqualTo(Code.MALFORMED_ACT);
    }

    @ParameterizedTest
    @CsvSource({
        "Content-Digest, SHA-256, sha-256=:%s:",
        "Repr-Digest, SHA-512, sha-512=:%s:",
        "Digest, SHA-256, SHA-256=%s",
        "Content-MD5, MD5, %s",
        "x-ms-content-sha256, SHA-256, %s",
        "X-Hub-Signature-256, SHA-256, sha256=%s",
        "Authorization, SHA-256, AWS4-HMAC-SHA256 Signature=%s"
    })
    void aDigestOrSignatureOfTheBodyArrivesValid(String header, String algorithm, String form) throws Exception {
        MessageDigest hash = MessageDigest.getInstance(algorithm);
        String digest = Base64.getEncoder().encodeToString(hash.digest(LOOSE.getBytes(UTF_8)));

        Recipient.Received got = send(server.post("/a", LOOSE).header(header, form.formatted(digest)));

        assertThat(got.headers().getFirst(header))
                .isEqualTo(form.formatted(Base64.getEncoder()
                        .encodeToString(hash.digest(got.body().getBytes(UTF_8)))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        /a        | Content-Digest | {"amount":100.00000000000000000001}
        /a        | Content-Digest | {"amount":1,"amount":2}
        /x/../a   | Signature      | {}
        /a?q=%7e  | Signature      | {}
        """)
    void aSignedRequestThatCannotBeSentAsItIsWrittenIsRefused(String target, String header, String body) {
        assertThat(denied(server.post(target, body).header(header, "x")).code()).isEqualTo(Code.MALFORMED_ACT);
    }

    @Test
    void whatTheArgumentsLeaveOutStillCountsInTheSize() {
        assertThat(denied(server.post("/a", "{}").header("Cookie", "x".repeat(3000)))
                        .rule())
                .isEqualTo("small");
        assertThat(denied(server.post("/a", "{" + " ".repeat(3000) + "}").header("Content-Digest", "x"))
                        .rule())
                .isEqualTo("small");
    }

    @Test
    void whatIsThrownNamesNoTenantRuleOrCondition() {
        for (HttpRequest.Builder request :
                List.of(server.post("/a", "").DELETE(), server.post("/a", "[\"" + "x".repeat(3000) + "\"]"))) {
            assertThatThrownBy(() -> send(request))
                    .hasMessageStartingWith("EF-")
                    .hasNoCause()
                    .message()
                    .doesNotContain("acme", "no-deletes", "small", "act.bytes");
        }
    }
}
