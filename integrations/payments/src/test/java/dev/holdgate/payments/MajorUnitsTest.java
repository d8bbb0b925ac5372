package dev.holdgate.payments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Intent;
import dev.holdgate.testkit.Recipient;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MajorUnitsTest {
    @AutoClose
    private final HttpClient client = HttpClient.newHttpClient();

    @AutoClose
    private Recipient bank;

    @AutoClose
    private Site site;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        bank = new Recipient();
        site = Site.open(directory, """
            destinations: {bank: {type: http, address: '%s'}}
            rules:
              - name: payouts
                effect: allow
                class: PAYMENT
                to: bank
                durability: process
                when: args.amount <= 50000 && args.amount == args.body.expected
            """.formatted(bank.origin()));
    }

    private void pay(String amount, String currency, long expected) {
        String body = "{\"sum\":{\"value\":%s},\"code\":\"%s\",\"from\":\"a\",\"to\":\"b\",\"expected\":%d}"
                .formatted(amount, currency, expected);
        Payments.of(site.egress(), client)
                .inMajorUnits()
                .reading("sum.value", "code", "from", "to")
                .send(bank.post("/pay", body).build(), "k", Intent.to("bank"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        499.99  | EUR | 49999 | 499.99
        500     | eur | 50000 | 500
        0.29    | USD | 29    | 0.29
        "19.90" | USD | 1990  | "19.90"
        500.00  | JPY | 500   | 500
        1.005   | KWD | 1005  | 1.005
        """)
    void thePolicyCountsMinorUnitsAndTheBankGetsTheSameAmount(String amount, String currency, long minor, String sent) {
        pay(amount, currency, minor);

        assertThat(bank.received().getFirst().body()).contains("{\"value\":" + sent + "}");
    }

    @Test
    void aLimitInCentsBindsAnAmountInEuros() {
        assertThat(Site.denial(() -> pay("49999.00", "EUR", 4_999_900)).rule()).isEqualTo("payouts");
        assertThat(bank.received()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        1.005                    | EUR | no more decimals
        1.5                      | JPY | no more decimals
        "1.500"                  | EUR | no more decimals
        "1,50"                   | EUR | no more decimals
        -5.00                    | EUR | positive
        1e30                     | EUR | positive
        null                     | EUR | positive
        499.99000000000000000001 | EUR | more digits
        1                        | XAU | ISO 4217
        1                        | BTC | ISO 4217
        """)
    void anAmountThatCannotBeConvertedExactlyIsDenied(String amount, String currency, String reason) {
        assertThat(Site.denial(() -> pay(amount, currency, 1)).toString()).contains("EF-001", reason);
        assertThat(bank.received()).isEmpty();
    }
}
