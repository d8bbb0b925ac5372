package dev.holdgate.payments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Code;
import dev.holdgate.Intent;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Retry;
import dev.holdgate.ped.PolicyException;
import dev.holdgate.testkit.Site;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolSpendingTest {
    private static final String POLICY = """
            rules:
              - {name: all, effect: allow, class: TOOL_INVOKE}
              - name: refunds
                effect: allow
                class: [TOOL_INVOKE, MCP_CALL]
                tool: refund
                spending: {arg: amount, amount: 500, per: tenant, window: 1d}
              - name: orders
                effect: allow
                class: TOOL_INVOKE
                tool: order
                spending: [{arg: order.total, amount: 50, window: 1d}, {arg: tip, amount: 3, window: 1d}]
            """;

    private final List<String> ran = new ArrayList<>();

    @TempDir
    Path directory;

    private void call(Site site, String tool, String tenant, String arguments) {
        site.egress().invoke(tool, arguments, Intent.to("tools").tenant(tenant), ran::add);
    }

    private void refund(Site site, String tenant, String amount) {
        call(site, "refund", tenant, "{\"amount\": " + amount + "}");
    }

    @Test
    void fiveRefundsOfAHundredSpendFiveHundredForOneTenantAndARestartForgetsNone() {
        try (Site site = Site.open(directory, POLICY)) {
            List.of("100", "100.0", "1e2", "100", "100").forEach(amount -> refund(site, "acme", amount));
        }
        try (Site site = Site.open(directory, POLICY)) {
            Denied sixth = Site.denial(() -> refund(site, "acme", "1"));
            refund(site, "globex", "500");

            assertThat(sixth.rule()).isEqualTo("refunds:spending-tenant-args.amount");
            assertThat(sixth.retry()).isInstanceOf(Retry.After.class);
            assertThat(ran).hasSize(6);
        }
    }

    @Test
    void whatCannotBeCountedIsDeniedAndEarnsNothingBack() {
        try (Site site = Site.open(directory, POLICY)) {
            refund(site, "acme", "499");
            for (String amount : List.of(
                    "-100", "-0.5", "0", "-0.0", "\"1\"", "null", "true", "[1]", "{}", "1e30", "9223372036854775807")) {
                assertThat(Site.denial(() -> refund(site, "acme", amount)).code())
                        .as(amount)
                        .isEqualTo(Code.SCOPE_MISMATCH);
            }
            for (String arguments : List.of("", "{\"Amount\": 1}", "{\"amount\": 1, \"Amount\": 900}")) {
                Site.denial(() -> call(site, "refund", "acme", arguments));
            }
            Site.denial(() -> refund(site, "acme", "2"));
            refund(site, "acme", "1");

            assertThat(ran).containsExactly("{\"amount\":499}", "{\"amount\":1}");
        }
    }

    @Test
    void aFractionIsRoundedUp() {
        try (Site site = Site.open(directory, POLICY)) {
            Site.denial(() -> refund(site, "acme", "500.01"));
            refund(site, "acme", "498.01");
            refund(site, "acme", "1e-300");
            Site.denial(() -> refund(site, "acme", "0.001"));

            assertThat(ran).hasSize(2);
        }
    }

    @Test
    void nestedArgumentsCountAndACallThatOneLimitDeniesTakesFromNone() {
        String order = "{\"order\": {\"total\": %d}, \"tip\": %d}";
        try (Site site = Site.open(directory, POLICY)) {
            call(site, "order", "acme", order.formatted(20, 2));
            Site.denial(() -> call(site, "order", "globex", order.formatted(30, 2)));
            Site.denial(() -> call(site, "order", "globex", order.formatted(31, 1)));
            Site.denial(() -> call(site, "order", "globex", "{\"order.total\": 1, \"tip\": 1}"));
            call(site, "order", "globex", order.formatted(30, 1));

            assertThat(ran).hasSize(2);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        TOOL_INVOKE            | {amount: 1, window: 1d}                                            | 'arg' is missing
        TOOL_INVOKE            | {currency: EUR, amount: 1, window: 1d}                             | is for a payment
        TOOL_INVOKE            | {arg: a..b, amount: 1, window: 1d}                                 | order.total
        TOOL_INVOKE            | {arg: a, amount: 1, per: payee, window: 1d}                        | tenant
        TOOL_INVOKE            | [{arg: a, amount: 1, window: 1d}, {arg: a, amount: 2, window: 7d}] | a limit already
        PAYMENT                | {arg: a, currency: EUR, amount: 1, window: 1d}                     | is for a tool
        [PAYMENT, TOOL_INVOKE] | {arg: a, amount: 1, window: 1d}                                    | a rule of its own
        """)
    void aMistakeIsNamed(String classes, String limits, String message) {
        assertThatThrownBy(() -> Site.open(
                        directory,
                        "destinations: {bank: {type: http, address: 'https://bank.example'}}\n"
                                + "rules: [{name: r, effect: allow, class: %s, spending: %s}]"
                                        .formatted(classes, limits)))
                .isInstanceOf(PolicyException.class)
                .hasMessageContaining(message);
    }
}
