package dev.holdgate.records;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.http.HttpDestination;
import dev.holdgate.http.spi.CanonicalRequest;
import dev.holdgate.spi.Call;
import dev.holdgate.testkit.Guide;
import dev.holdgate.testkit.Recipient;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecordExportTest {
    private static final String POLICY = """
        destinations: {partner: {type: http, address: '%s'}}
        rules:
          - name: visits
            effect: allow
            class: DATA_EXPORT
            to: partner
            purpose: [dispatch, both]
            durability: process
            fields:
              note: keep
              place.lat: {grid: 0.1}
              place.lon: {grid: 0.1}
              card: {last: 4}
              born: month
              age: {buckets: [18, 30, 65]}
              name: drop
            disclosures: {subject: id, acts: 2, window: 1d}
          - {name: narrower, effect: allow, class: DATA_EXPORT, to: partner, purpose: both, fields: {note: keep, card: {last: 2}, age: {grid: 5}}}
          - name: pay
            effect: allow
            class: DATA_EXPORT
            to: partner
            purpose: statistics
            fields: {team: keep, salary: {aggregate: mean, min_group: 3}, bonus: {aggregate: sum, min_group: 3}}
            disclosures: {subject: id, acts: 9, window: 1d}
          - {name: unbounded, effect: allow, class: DATA_EXPORT, to: partner, purpose: raw}
        """;

    @TempDir
    private Path directory;

    @AutoClose
    private final HttpClient client = HttpClient.newHttpClient();

    @AutoClose
    private Recipient partner;

    @AutoClose
    private Site site;

    @BeforeEach
    void open() throws IOException {
        partner = new Recipient();
        site = Site.open(directory, POLICY.formatted(partner.origin()));
    }

    private static String visit(String id, String note) {
        return """
            {"id": "%s", "name": "Marguerite Okafor", "place": {"lat": 48.858372, "lon": -2.294481, "floor": 3},
             "card": "4111 1111 1111 1234", "born": "1990-03-14", "age": 30, "unlisted": "x", "note": %s}""".formatted(id, note);
    }

    private String export(HttpRequest.Builder request, String purpose, String records) {
        RecordExport.of(site.egress(), client)
                .send(request.build(), records, Intent.to("partner").purpose(purpose));
        return partner.received().getLast().body();
    }

    private String export(String purpose, String records) {
        return export(partner.post("/visits", ""), purpose, records);
    }

    private void assertLeak(Site.Attempt attempt, String where) {
        Outcome.Denied denial = Site.denial(attempt);
        assertThat(denial.toString())
                .startsWith("EF-023 (sink:exact-value)")
                .contains(where)
                .doesNotContain("48.8", "4111");
        assertThat(partner.received()).isEmpty();
    }

    @Test
    void eachFieldLeavesInItsFormAndNoOtherLeaves() throws IOException {
        assertThat(export(
                        "dispatch", visit("canary", "\"gate 48.9, bay 30, id 5f0c1d2e-9a41-4c1b-8e55-0a1b2c3d4e5f\"")))
                .isEqualTo("""
            [{"age":"30..65","born":"1990-03","card":"1234","note":"gate 48.9, bay 30, id 5f0c1d2e-9a41-4c1b-8e55-0a1b2c3d4e5f","place":{"lat":48.9,"lon":-2.3}}]""");
        assertThat(site.stored()).doesNotContain("canary", "Okafor", "48.8583");
    }

    @Test
    void everyRuleThatAppliesBinds() {
        assertThat(export("both", visit("a", "null"))).isEqualTo("[{\"card\":\"34\",\"note\":null}]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "48.858372",
                "4.8858372e1",
                "48858372",
                "\"at 48.858372\"",
                "\"48,858372\"",
                "\"[1,48.8583720]\"",
                "\"about 48.8584\"",
                "\"2.294481W\"",
                "{\"deep\":[{\"er\":\"{\\\"lat\\\":48.858372}\"}]}",
                "{\"48.858372\":true}",
                "\"\\\\u00348.858372\"",
                "\"48%252E858372\"",
                "\"４８．８５８３７２\"",
                "\"bGF0PTQ4Ljg1ODM3Mg==\"",
                "\"4111-1111-1111-1234\"",
                "4111111111111234",
                "\"ask MARGUERITE okafor\"",
                "\"1990-03-14T08:00\""
            })
    void anExactValueInAnotherFieldIsDenied(String note) {
        assertLeak(() -> export("dispatch", visit("a", note)), "the field 'note'");
    }

    @Test
    void anExactValueInAnotherRecordIsDenied() {
        assertLeak(() -> export("dispatch", "[{\"id\":1,\"note\":48.858372}," + visit("a", "1") + "]"), "'place.lat'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/visits?near=48.858372",
                "/visits?q=lat%3D48%2E858372",
                "/at/-2.294481/visits",
                "/visits?who=Marguerite+Okafor"
            })
    void anExactValueInTheUrlIsDenied(String target) {
        assertLeak(() -> export(partner.post(target, ""), "dispatch", visit("a", "1")), "the URL");
    }

    @Test
    void anExactValueInAHeaderIsDenied() {
        assertLeak(
                () -> export(partner.post("/visits", "").header("Cookie", "at=48.858372"), "dispatch", visit("a", "1")),
                "a header");
    }

    @Test
    void aBodyThatIsFinerThanItsFormIsDenied() throws Exception {
        Fields fields = new Fields(Map.of("lat", new Coarsening.Grid(new BigDecimal("0.1"))), 0, Set.of());
        for (String body : List.of("[{\"lat\":48.85}]", "[{\"lat\":48.8,\"other\":1}]")) {
            Export export = new Export(
                    CanonicalRequest.of(partner.post("/", body).build()),
                    fields,
                    new ExactValues(List.of(), fields),
                    Map.of());

            assertThatThrownBy(() -> export.measure(Call.of(ConsequenceClass.DATA_EXPORT, "http")))
                    .hasMessageContaining("sink:fields");
        }
    }

    @Test
    void smallGroupsAreLeftOutAndSubjectsAreWhatCounts() {
        String records = """
            [{"id":1,"team":"b","salary":10,"bonus":1}, {"id":2,"team":"b","salary":20}, {"id":3,"team":"b","salary":31.5},
             {"id":4,"team":"a","salary":1,"bonus":0.1}, {"id":5,"team":"a","salary":2,"bonus":0.1}, {"id":6,"team":"a","salary":3,"bonus":0.1},
             {"id":7,"team":"pair","salary":5}, {"id":8,"team":"pair","salary":6},
             {"id":9,"team":"one","salary":7}, {"id":9,"team":"one","salary":7}, {"id":9,"team":"one","salary":7}]""";

        assertThat(export("statistics", records))
                .isEqualTo(
                        "[{\"bonus\":0.3,\"salary\":2,\"team\":\"a\"},{\"bonus\":null,\"salary\":20.5,\"team\":\"b\"}]");
    }

    @Test
    void disclosuresAreCountedForEachSubjectAcrossRestarts() {
        export("dispatch", "[" + visit("ann", "1") + "," + visit("ann", "2") + "]");
        export("dispatch", "[" + visit("ann", "1") + "," + visit("bob", "2") + "]");
        site.close();
        site = Site.open(directory, POLICY.formatted(partner.origin()));

        assertThat(Site.denial(() -> export("dispatch", "[" + visit("bob", "1") + "," + visit("ann", "2") + "]"))
                        .rule())
                .isEqualTo("visits:disclosures");
        export("dispatch", visit("bob", "1"));
        assertThat(partner.received()).hasSize(3);
    }

    @Test
    void recordsNeedFieldsAndFieldsAllowNothingElse() {
        assertThat(Site.denial(() -> export("raw", visit("a", "1"))).rule()).isEqualTo("policy:fields");
        assertThat(Site.denial(() -> export("other", visit("a", "1"))).code()).isEqualTo(Code.PURPOSE_MISMATCH);
        HttpDestination plain = HttpDestination.of(site.egress(), client);
        assertThat(Site.denial(() -> plain.send(
                                partner.post("/visits", visit("a", "1")).build(),
                                Intent.to("partner").purpose("dispatch")))
                        .code())
                .isEqualTo(Code.PRECISION_MISMATCH);
        assertThat(partner.received()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {"id":1,"place":{"lat":"48.858372"}} | 'place.lat' is not a number
        {"id":1,"born":"14/03/1990"}         | 'born' is not a date
        {"id":1,"card":[1]}                  | 'card' is not text
        {"note":1}                           | 'id' is not the text
        [1]                                  | not one object
        """, quoteCharacter = '`')
    void aValueThatDoesNotFitItsFormIsNamedAndNothingLeaves(String records, String reason) {
        assertThat(Site.denial(() -> export("dispatch", records)).reason()).contains(reason);
        assertThat(partner.received()).isEmpty();
    }

    @Test
    void theLargestExportOfOrdinaryRecordsPasses() {
        Random random = new Random(1);
        String records = IntStream.range(0, Rows.MAX_RECORDS)
                .mapToObj(id -> """
            {"id":%d,"place":{"lat":48.%06d,"lon":2.%06d},"card":"4%015d","born":"1990-03-14","note":"order %s, %d items"}""".formatted(
                                id,
                                random.nextInt(1_000_000),
                                random.nextInt(1_000_000),
                                random.nextLong(1L << 49),
                                new UUID(random.nextLong(), random.nextLong()),
                                id % 50))
                .collect(joining(",", "[", "]"));

        assertThat(export("dispatch", records).split("\"note\"", -1)).hasSize(Rows.MAX_RECORDS + 1);
    }

    @Test
    void theGuideCompiles() throws IOException {
        Guide.compile(
                "docs/actions.md#Records",
                "java.net.http dev.holdgate.records",
                "HttpClient client; String records;",
                directory);
    }
}
