package dev.holdgate.payments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome;
import dev.holdgate.testkit.Recipient;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A payment counts as what the bank will make of it, however it is written. */
class PlainPaymentsTest {
    private static final String BARRED = "DE89370400440532013000";

    @AutoClose
    private final HttpClient client = HttpClient.newHttpClient();

    @AutoClose
    private Recipient bank;

    @AutoClose
    private Site site;

    private Payments payments;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        bank = new Recipient();
        site = Site.open(directory, """
            destinations: {bank: {type: http, address: '%1$s'}}
            rules:
              - {name: payouts, effect: allow, class: PAYMENT, to: bank, tenant: acme, durability: process, when: args.amount <= 50000}
              - {name: barred, effect: deny, class: PAYMENT, when: args.payee == "%2$s" || args.payer == "%2$s"}
            """.formatted(bank.origin(), BARRED));
        payments = Payments.of(site.egress(), client);
    }

    private int pay(String amount, String currency, String payer, String payee) {
        String body = "{\"amount\":%s,\"currency\":\"%s\",\"payer\":\"%s\",\"payee\":\"%s\"}"
                .formatted(amount, currency, payer, payee);
        return payments.send(
                        bank.post("/pay", body).build(), "k", Intent.to("bank").tenant("acme"))
                .statusCode();
    }

    private Outcome.Denied denied(String amount, String currency, String payer, String payee) {
        Outcome.Denied denial = Site.denial(() -> pay(amount, currency, payer, payee));
        assertThat(bank.received()).isEmpty();
        return denial;
    }

    @ParameterizedTest
    @ValueSource(strings = {"49999.00", "500.0", "4.9999e4", "5E2", "499.00000000000000000001"})
    void minorUnitsHaveNoPointOrExponent(String amount) {
        assertThat(denied(amount, "EUR", "treasury", "ann").toString()).contains("EF-001", "inMajorUnits");
    }

    @ParameterizedTest
    @ValueSource(strings = {"DE89 3704 0044 0532 0130 00", "de89370400440532013000", "DE89-3704-0044\u00a00532013000"})
    void aBarredAccountIsBarredHoweverItIsWritten(String account) {
        assertThat(denied("5", "EUR", "treasury", account).rule()).isEqualTo("barred");
        assertThat(denied("5", "EUR", account, "ann").rule()).isEqualTo("barred");
    }

    @Test
    void noSpellingOfABarredAccountIsPaid() {
        Random random = new Random(13616);
        List<String> gaps = List.of("", "", " ", "-", "\u00a0", "\u202f");
        for (int round = 0; round < 50; round++) {
            StringBuilder account = new StringBuilder();
            BARRED.chars()
                    .forEach(c -> account.append((char) (random.nextBoolean() ? c : Character.toLowerCase(c)))
                            .append(gaps.get(random.nextInt(gaps.size()))));
            assertThat(denied("5", "EUR", "treasury", account.toString()).rule())
                    .isEqualTo("barred");
        }
    }

    @Test
    void theBankGetsTheAccountAsItWasWritten() {
        pay("5", "EUR", "acct_1Ab", "GB29 NWBK 6016 1331 9268 19");

        assertThat(bank.received().getFirst().body()).contains("acct_1Ab", "GB29 NWBK 6016 1331 9268 19");
    }

    @ParameterizedTest
    @ValueSource(ints = {409, 423, 425, 499})
    void anAnswerThatMayMeanStillProcessingIsInDoubt(int status) {
        bank.answer(() -> status);

        assertThat(catchThrowableOfType(NotReleasedException.class, () -> pay("5", "EUR", "treasury", "ann")))
                .isNotNull()
                .extracting(NotReleasedException::outcome)
                .isInstanceOf(Outcome.InDoubt.class);
        assertThat(Site.denial(() -> pay("5", "EUR", "treasury", "ann")).code()).isEqualTo(Code.REPLAY_DETECTED);
    }

    @ParameterizedTest
    @ValueSource(ints = {202, 402, 422})
    void anAnswerThatAcceptsOrDeclinesIsReturned(int status) {
        bank.answer(() -> status);

        assertThat(pay("5", "EUR", "treasury", "ann")).isEqualTo(status);
    }

    @Test
    void whatIsThrownNamesNoTenantRuleOrCondition() {
        for (String payee : List.of("ann", BARRED)) {
            assertThatThrownBy(() -> pay("50001", "EUR", "treasury", payee))
                    .hasMessageStartingWith("EF-")
                    .hasNoCause()
                    .message()
                    .doesNotContain("acme", "payouts", "barred", "args.", BARRED);
        }
    }
}
