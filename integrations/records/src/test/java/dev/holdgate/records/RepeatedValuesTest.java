package dev.holdgate.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.testkit.Recipient;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What may not leave in its own field does not leave in another. */
class RepeatedValuesTest {
    @AutoClose
    private final HttpClient client = HttpClient.newHttpClient();

    @AutoClose
    private Recipient partner;

    @AutoClose
    private Site site;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        partner = new Recipient();
        site = Site.open(directory, """
            destinations: {partner: {type: http, address: '%s'}}
            rules:
              - name: visits
                effect: allow
                class: DATA_EXPORT
                to: partner
                tenant: acme
                durability: process
                fields: {note: keep, place.city: keep, name: drop, kin.name: drop}
            """.formatted(partner.origin()));
    }

    private void export(HttpRequest.Builder request, String records) {
        RecordExport.of(site.egress(), client)
                .send(request.build(), records, Intent.to("partner").tenant("acme"));
    }

    private void assertLeak(HttpRequest.Builder request, String records) {
        assertThat(Site.denial(() -> export(request, records)).toString())
                .startsWith("EF-023 (sink:exact-value)")
                .doesNotContain("6789", "Li Na", "kim@");
        assertThat(partner.received()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'ssn':'123-45-6789','note':'her number is 123-45-6789.'}",
                "{'ssn':123456789,'note':'123 45 6789'}",
                "{'by':{'kim@example.org':['kim@example.org']},'note':'write to KIM@example.org'}",
                "{'place':{'city':'Oslo','zip':'N-0150'},'note':'at N-0150'}",
                "{'place.city':'K7-2291','note':'K7-2291'}",
                "{'account':55512,'note':'account 55512'}",
                "{'seen':'2026-01-31T08:00:00Z','note':'at 2026-01-31T08:00:00Z'}",
                "[{'ssn':'123-45-6789'},{'note':'his wife has 123-45-6789'}]",
                "{'name':'Li Na','note':'ask Li Na first'}",
                "{'name':'Wu','note':'Dr. WU, room 4'}",
                "{'name':'李娜','note':'请联系李娜确认'}",
                "{'Name':'Li Na','note':'ask Li Na'}",
                "{'kin':[{'name':'Ann'}],'note':'ask ann'}",
                "{'name':4821,'note':'the code is 4821'}",
                "[{'name':'Li Na'},{'note':'with Li Na'}]"
            })
    void aDroppedOrUnlistedValueInAKeptFieldIsDenied(String records) {
        assertLeak(partner.post("/visits", ""), records.replace('\'', '"'));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/visits/123-45-6789", "/visits?who=Li+Na", "/accounts/55512/visits"})
    void soIsOneInTheUrl(String target) {
        assertLeak(partner.post(target, ""), "{\"ssn\":\"123-45-6789\",\"name\":\"Li Na\",\"account\":55512}");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'status':'open','count':1,'note':'1 ticket is open'}",
                "{'name':'open','kin':{'name':1},'note':'1 ticket is open'}",
                "{'status':'pending','floor':1204,'note':'pending on 1204'}",
                "{'name':'Li Na','note':'Alina is in Carolina, by the Li Nan river'}",
                "{'name':'Ann','note':'annual planning'}",
                "{'name':127,'note':'sent over loopback'}",
                "[{'id':10001,'note':20002},{'id':20002,'note':10001}]"
            })
    void whatRecursByChanceDeniesNothing(String records) {
        export(partner.post("/visits", ""), records.replace('\'', '"'));

        assertThat(partner.received()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Content-Digest", "Content-MD5", "Signature"})
    void aDigestMadeBeforeTheRecordsWereCoarsenedIsRefused(String header) {
        assertThat(Site.denial(() -> export(partner.post("/visits", "").header(header, "x"), "{\"note\":1}"))
                        .code())
                .isEqualTo(Code.MALFORMED_ACT);
        assertThat(partner.received()).isEmpty();
    }

    @Test
    void whatIsThrownNamesNoTenantOrRule() {
        assertThatThrownBy(() -> RecordExport.of(site.egress(), client)
                        .send(
                                partner.post("/", "").build(),
                                "{}",
                                Intent.to("partner").tenant("newco")))
                .hasMessageStartingWith("EF-")
                .hasNoCause()
                .message()
                .doesNotContain("acme", "newco", "visits");
    }
}
