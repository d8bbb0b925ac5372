package dev.holdgate.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Intent;
import dev.holdgate.testkit.Recipient;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReviewedRequestTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        /a                          | x-goog-api-key            | canary               | {}
        /a                          | private-token             | canary               | {}
        /a?key=canary&page=2        | Accept                    | */*                  | {}
        /a                          | Ocp-Apim-Subscription-Key | canary               | {}
        /a?sig=x%2Bcanary;canary    | Accept                    | */*                  | {}
        /a                          | X-Anything                | Bearer canary1234567 | {}
        /a                          | Accept                    | */*                  | {"user":{"clientSecret":"canary"}}
        """)
    void theServerGetsACredentialAndTheReviewerAllElse(
            String target, String header, String value, String body, @TempDir Path directory) throws IOException {
        try (HttpClient client = HttpClient.newHttpClient();
                Recipient server = new Recipient();
                Site site = Site.open(directory, """
                    destinations: {crm: {type: http, address: '%s'}}
                    rules: [{name: held, effect: review, class: DATA_EXPORT, to: crm, durability: process}]
                    """.formatted(server.origin()))) {
            var review = site.approveAfter(() -> {});

            HttpDestination.of(site.egress(), client)
                    .send(
                            server.post(target, body)
                                    .header(header, value)
                                    .header("Idempotency-Key", "order-1042")
                                    .build(),
                            Intent.to("crm"));

            assertThat(review.join().act().get("args"))
                    .contains(server.origin() + "/a", "order-1042", "[masked]")
                    .doesNotContain("canary");
            Recipient.Received got = server.received().getFirst();
            assertThat(got.target() + got.headers().getFirst(header) + got.body())
                    .isEqualTo(target + value + body);
        }
    }
}
