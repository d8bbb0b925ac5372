package dev.holdgate.payments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdgate.Code;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Outcome;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import dev.holdgate.testkit.Guide;
import dev.holdgate.testkit.Jvm;
import dev.holdgate.testkit.MeddledPed;
import dev.holdgate.testkit.Recipient;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PaymentsTest {
    private static final Intent TO_BANK = Intent.to("bank").tenant("acme");
    private static final String POLICY = """
        destinations: {bank: {type: http, address: '%s'}}
        rules:
          - name: payouts
            effect: allow
            class: PAYMENT
            to: bank
            durability: process
            when: args.amount <= 50000
            once: {args: [amount, currency, payer, payee], window: 1h}
            spending: [{currency: EUR, amount: 100000, window: 1d}, {currency: USD, amount: 700, per: payee, window: 1d}]
          - {name: unusual, effect: review, when: args.amount == 777}
        """;

    @TempDir
    private Path directory;

    @AutoClose
    private final HttpClient client = HttpClient.newHttpClient();

    @AutoClose
    private Recipient bank;

    @AutoClose
    private Site site;

    @BeforeEach
    void open() throws IOException {
        bank = new Recipient();
        reopen();
    }

    private void reopen() {
        if (site != null) {
            site.close();
        }
        site = Site.open(directory, POLICY.formatted(bank.origin()));
    }

    private static String body(Object amount, String currency, String payee) {
        return "{\"amount\":%s,\"currency\":\"%s\",\"payer\":\"treasury\",\"payee\":\"%s\"}"
                .formatted(amount, currency, payee);
    }

    private int pay(String key, String body) {
        return Payments.of(site.egress(), client)
                .send(bank.post("/pay", body).build(), key, TO_BANK)
                .statusCode();
    }

    private Outcome.Denied denied(String key, String body) {
        int before = bank.received().size();
        Outcome.Denied denial = Site.denial(() -> pay(key, body));
        assertThat(bank.received()).hasSize(before);
        return denial;
    }

    private String inDoubt(String key, String body) {
        return ((Outcome.InDoubt) catchThrowableOfType(NotReleasedException.class, () -> pay(key, body))
                        .outcome())
                .id();
    }

    /** Pays from a process of its own, which the test kills. */
    static final class Payer {
        private Payer() {}

        static void main(String[] arguments) {
            Site site = Site.open(Path.of(arguments[0]), POLICY.formatted(arguments[1]));
            HttpRequest request = HttpRequest.newBuilder(URI.create(arguments[1] + "/pay"))
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString(body(500, "EUR", "ann")))
                    .build();
            Payments.of(site.egress(), HttpClient.newHttpClient()).send(request, "order-1", TO_BANK);
        }
    }

    @Test
    void aDroppedReplyACrashAndARetrySettleOnce() throws Exception {
        site.close();
        CompletableFuture<Process> payer = new CompletableFuture<>();
        bank.answer(() -> {
            payer.join().destroyForcibly().onExit().join();
            return Recipient.DROP;
        });
        payer.complete(
                Jvm.running(Payer.class, directory, bank.origin()).inheritIO().start());
        assertThat(payer.join().waitFor()).isEqualTo(137);
        bank.answer(() -> 200);

        reopen();

        assertThat(site.audit()).containsExactly("PAYMENT IN_DOUBT");
        Outcome.Denied retry = denied("order-1", body(500, "EUR", "ann"));
        assertThat(retry.toString()).startsWith("EF-006 (state:duplicate): it repeats act ");
        assertThat(denied("a-new-key", body(500, "eur", "A nn")).toString()).startsWith("EF-006 (payouts)");
        site.ped().resolve(retry.reason().replaceAll("it repeats act (\\S+),.*", "$1"), true, "ops");
        reopen();
        assertThat(denied("order-1", body(500, "EUR", "ann")).code()).isEqualTo(Code.REPLAY_DETECTED);
        assertThat(bank.received())
                .singleElement()
                .satisfies(settled -> assertThat(settled.headers().getFirst("Idempotency-Key"))
                        .isEqualTo("order-1"));
    }

    @ParameterizedTest
    @ValueSource(ints = {Recipient.DROP, 408, 503})
    void aPaymentInDoubtCanBeSentAgainOnlyOnceItIsFoundToHaveHadNoEffect(int answer) {
        bank.answer(() -> answer);
        String act = inDoubt("k", body(500, "EUR", "ann"));
        bank.answer(() -> 200);
        assertThat(denied("k", body(500, "EUR", "ann")).reason()).contains(act);

        site.ped().resolve(act, false, "ops");
        reopen();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> site.ped().resolve(act, true, "ops"))
                .withMessageContaining("already, by ops");
        assertThat(pay("k", body(500, "EUR", "ann"))).isEqualTo(200);
    }

    @Test
    void ofManyAtOnceWithOneKeyOneIsSent() throws InterruptedException {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            threads.invokeAll(IntStream.rangeClosed(1, 16)
                    .<Callable<Integer>>mapToObj(amount -> () -> pay("k", body(amount, "EUR", "ann")))
                    .toList());
        }

        assertThat(bank.received()).hasSize(1);
    }

    @Test
    void aPaymentThatNeverLeftUsesUpNeitherItsKeyNorItsBudget() {
        bank.close();

        for (int attempt = 0; attempt < 3; attempt++) {
            assertThat(denied("k", body(700, "USD", "ann")).rule()).isEqualTo("destination:io");
            reopen();
        }
    }

    @Test
    void eachCurrencyHasItsOwnBudgetAcrossRestarts() throws IOException {
        pay("a", body(50_000, "EUR", "ann"));
        pay("b", body(49_000, "EUR", "ann"));
        pay("c", body(600, "USD", "Canary-1"));
        reopen();

        assertThat(denied("d", body(1001, "EUR", "bob")).toString())
                .contains("payouts:spending-EUR")
                .doesNotContain("1001");
        assertThat(denied("e", body(101, "USD", "CANARY 1")).rule()).isEqualTo("payouts:spending-USD-payee");
        assertThat(denied("f", body(1, "GBP", "bob")).reason()).contains("'EUR' or 'USD'");
        assertThat(List.of(pay("d", body(1000, "EUR", "bob")), pay("g", body(700, "USD", "bob"))))
                .containsOnly(200);
        assertThat(site.stored()).doesNotContainIgnoringCase("canary").doesNotContain("treasury");
    }

    @Test
    void withoutItsSecretTheStateForgetsNoDuplicateAndSoPaysNothing() throws IOException {
        pay("a", body(5, "EUR", "ann"));
        Files.delete(directory.resolve("state/secret"));
        reopen();

        assertThat(denied("a", body(5, "EUR", "ann")).code()).isEqualTo(Code.PROTECTED_STATE_MISMATCH);
    }

    @Test
    void aPayeeOnTheDenyListIsNotPaidHoweverTheAccountIsWritten() {
        site.ped().revoke(dev.holdgate.ped.Revocation.payee("de89 3704 0044"));
        reopen();

        assertThat(denied("a", body(5, "EUR", "DE89-3704-0044")).code()).isEqualTo(Code.REVOCATION_STATE_MISMATCH);
        assertThat(pay("a", body(5, "EUR", "DE89-3704-0045"))).isEqualTo(200);
    }

    @Test
    void aPayeeListedAfterAuthorityWasIssuedIsStoppedAtTheSink() {
        site.close();
        EmbeddedPed real = EmbeddedPed.open(directory.resolve("policy.yaml"), directory.resolve("state"));
        MeddledPed ped = new MeddledPed(real);
        ped.thenDo(() -> real.revoke(dev.holdgate.ped.Revocation.payee("ann")));
        site = new Site(Egress.builder().backend(Backends.cpu()).ped(ped).build(), real, directory);

        assertThat(denied("a", body(5, "EUR", "ann")).code()).isEqualTo(Code.REVOCATION_STATE_MISMATCH);
    }

    @Test
    void theReviewerSeesThePayment() {
        var review = site.approveAfter(() -> assertThat(bank.received()).isEmpty());

        assertThat(pay("a", body(777, "EUR", "ann"))).isEqualTo(200);
        assertThat(review.join().act().toString()).contains("\"amount\":777");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"500\"", "5.5", "-5", "0", "null", "5,\"amount\":6", "5,\"Amount\":500000"})
    void anAmountThatIsNotPlainlyMinorUnitsIsDenied(String amount) {
        assertThat(denied("a", body(amount, "EUR", "ann")).code()).isEqualTo(Code.MALFORMED_ACT);
    }

    @Test
    void anotherLayoutIsReadAndAQueryIsRefused() {
        Payments nested = Payments.of(site.egress(), client).reading("sum.value", "sum.code", "from", "to.iban");
        String body = "{\"amount\":1,\"sum\":{\"value\":%d,\"code\":\"eur\"},\"from\":7,\"to\":{\"iban\":\"x\"}}";

        assertThat(Site.denial(() -> nested.send(
                                bank.post("/pay", body.formatted(50_001)).build(), "a", TO_BANK))
                        .rule())
                .isEqualTo("payouts");
        assertThat(Site.denial(() -> nested.send(
                                bank.post("/pay?value=9", body.formatted(5)).build(), "a", TO_BANK))
                        .reason())
                .contains("no query");
        assertThat(nested.send(bank.post("/pay", body.formatted(5)).build(), "a", TO_BANK)
                        .statusCode())
                .isEqualTo(200);
    }

    @Test
    void theGuideCompiles() throws IOException {
        Guide.compile(
                "docs/actions.md#Payments",
                "java.net.http dev.holdgate.payments",
                "HttpClient client; EmbeddedPed ped;",
                directory);
    }
}
