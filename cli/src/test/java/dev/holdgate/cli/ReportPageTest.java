package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Code;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.internal.policy.Policy;
import dev.holdgate.region.Backends;
import dev.holdgate.spi.state.Budget;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The report as a browser shows it. */
class ReportPageTest {
    private static final String POLICY = """
            version: 1
            destinations:
              partner: {type: directory, path: out}
              client: {type: channel}
            rules:
              - name: embeddings
                effect: allow
                class: ACCELERATOR_EGRESS
                to: [partner, client]
                purpose: search
                budget: {bytes: %s, per: tenant, window: 1h}
            """;
    private static final String MARKUP = "\"><img src=x.png onerror=alert(1)>{{made}}&amp;";

    private static Browser browser;
    private Site site;
    private Path page;

    @BeforeAll
    static void start(@TempDir Path profile) throws IOException {
        browser = new Browser(profile);
    }

    @AfterAll
    static void stop() throws IOException {
        if (browser != null) {
            browser.close();
        }
    }

    @BeforeEach
    void setUp(@TempDir Path root) throws IOException {
        site = Site.in(root);
        page = site.root().resolve("report.html");
        browser.emulate("screen", "light", 1000);
    }

    @Test
    void showsTheTotalsAndEveryNameAsTextAndAsksForNothing() throws IOException {
        Files.writeString(site.policy(), POLICY.formatted(24));
        OutputStream broken = OutputStream.nullOutputStream();
        broken.close();
        try (Egress egress = Egress.builder()
                .backend(Backends.cpu())
                .ped(EmbeddedPed.open(site.policy(), site.state()))
                .destination("client", Destination.channel(Channels.newChannel(broken)))
                .build()) {
            for (String tenant :
                    List.of("<script>", "<script>", "<script>", "<script>", MARKUP, MARKUP, "a\033\n\u202eb")) {
                Evidence.release(egress, Evidence.withOldNames("search", tenant));
            }
            assertThat(Evidence.release(
                            egress, Intent.to("client").purpose("search").tenant("<script>x")))
                    .isInstanceOf(Outcome.InDoubt.class);
            Evidence.release(egress, Intent.to("</table><script>").purpose("search"));
        }

        report(0, "--policy", site.policy());

        assertThat(browser.texts("#verdict h2")).containsExactly("The log verifies");
        assertThat(browser.texts("#totals div"))
                .containsExactly("released\n6", "denied\n2", "in doubt\n1", "bytes that left\n48 B");
        assertThat(browser.texts("#tenants tbody tr"))
                .containsExactly(
                        "<script>|3|24 B|0 B",
                        MARKUP + "|2|16 B|0 B",
                        "a\\u001b\\u000a\\u202eb|1|8 B|0 B",
                        "<script>x|1|0 B|8 B");
        assertThat(browser.texts("#destinations tbody tr")).containsExactly("partner|6|48 B|0 B", "client|1|0 B|8 B");
        assertThat(browser.texts("#routes tbody tr")).hasSize(4).startsWith("<script>|partner|3|24 B|0 B");
        assertThat(browser.texts("#denials tbody tr"))
                .satisfiesExactly(
                        row -> assertThat(row).startsWith("embeddings|EF-012|1|the budget of 24 bytes"),
                        row -> assertThat(row).contains("|EF-020|1|", "</table><script>"));
        assertThat(browser.texts("#budgets tbody tr"))
                .hasSize(4)
                .startsWith("embeddings|<script>|1 hour|24 B of 24 B|3|none|100%");
        assertThat(browser.texts("#doubts tbody tr")).singleElement().asString().contains("<script>x|client|8 B");
        assertThat(browser.texts("script, img, #other-policy")).isEmpty();
        assertThat(browser.requests()).containsExactly(page.toUri().toString());
        assertThat(browser.complaints()).isEmpty();
    }

    @Test
    void itsSecurityPolicyStopsMarkupThatGetsIn() throws IOException {
        new History(site.state()).close();
        report(0);
        assertThat(browser.texts("#totals dd")).containsExactly("0", "0", "0", "0 B");
        Files.writeString(site.root().resolve("beside.css"), "h1 { display: none }");
        String added = "<script>document.title = 'ran'</script><link rel=stylesheet href=beside.css></main>";
        page = Files.writeString(
                site.root().resolve("edited.html"), Files.readString(page).replace("</main>", added));

        browser.open(page);

        assertThat(browser.evaluate("document.title").asText()).isEqualTo("Holdgate audit report");
        assertThat(style("h1", "display")).isEqualTo("block");
        assertThat(browser.requests()).anyMatch(address -> address.endsWith("beside.css"));
        assertThat(browser.complaints()).anyMatch(text -> text.contains("Content Security Policy"));
    }

    @Test
    void aDamagedLogGetsAPageThatSaysSo() throws IOException {
        Evidence.released(site);
        Path segment = Evidence.damage(site);

        report(3);

        assertThat(browser.texts("#verdict"))
                .singleElement()
                .asString()
                .contains("does not verify: it is damaged", segment.toString(), "Do not rely");
    }

    /** With {@code -Dholdgate.screenshots=DIR} it also saves what it sees. */
    @Test
    void aBusyDayIsReadableInLightInDarkInPrintAndOnAPhone() throws Exception {
        Files.writeString(site.policy(), POLICY.formatted("8MiB"));
        writeBusyDay();
        report(0, "--policy", site.policy());
        assertThat(browser.evaluate("document.querySelectorAll('#chart rect').length")
                        .asInt())
                .isGreaterThan(48);

        assertLooks("screen", "light", 1000, "rgb(255, 255, 255)", "rgb(27, 34, 43)");
        assertLooks("screen", "dark", 1000, "rgb(18, 22, 27)", "rgb(230, 234, 239)");
        assertLooks("print", "dark", 700, "rgb(255, 255, 255)", "rgb(27, 34, 43)");
        assertLooks("screen", "light", 380, "rgb(255, 255, 255)", "rgb(27, 34, 43)");
    }

    private void assertLooks(String medium, String scheme, int width, String paper, String ink) throws IOException {
        browser.emulate(medium, scheme, width);
        String screenshots = System.getProperty("holdgate.screenshots");
        if (screenshots != null) {
            browser.screenshot(Path.of(screenshots, "%s-%s-%d.png".formatted(medium, scheme, width)));
        }
        assertThat(style("body", "backgroundColor")).isEqualTo(paper);
        assertThat(style("td", "color")).isEqualTo(ink);
        assertThat(browser.evaluate("document.documentElement.scrollWidth").asInt())
                .isLessThanOrEqualTo(width);
    }

    private void writeBusyDay() throws Exception {
        Random random = new Random(6);
        List<String> tenants = List.of("acme", "acme", "acme", "acme", "globex", "globex", "<script>");
        try (History history = new History(site.state())) {
            history.state.changes().adoptPolicy(Policy.load(site.policy()).digest());
            for (int minute = 0; minute < 24 * 60; minute++) {
                history.at(Duration.ofMinutes(minute));
                for (int i = random.nextInt(3 + (int) (8 * Math.pow(Math.sin(minute / 560.0), 4))); i > 0; i--) {
                    String tenant = tenants.get(random.nextInt(tenants.size()));
                    Intent intent = Intent.to(i % 3 == 0 ? "client" : "partner").tenant(tenant);
                    history.release(
                            intent,
                            24_576,
                            new Budget("embeddings", tenant, 8 << 20, Budget.UNLIMITED, Duration.ofHours(1)));
                    if (random.nextInt(minute / 90 == 9 ? 2 : 25) == 0) {
                        history.deny(
                                intent,
                                Code.PRECISION_MISMATCH,
                                "embeddings",
                                "the rule's 'precision' allows 7 mantissa bits, but the output uses 23");
                    } else if (random.nextInt(60) == 0) {
                        history.deny(intent, Code.SCOPE_MISMATCH, "no-logits", "the rule denies this act");
                    }
                }
                if (minute == 1000) {
                    history.doubt(Intent.to("client").tenant("globex"), 24_576, "the destination failed: Broken pipe");
                }
            }
        }
    }

    private void report(int status, Object... more) throws IOException {
        Run run = Evidence.audit(site, "report", more);
        run.assertExited(status);
        browser.open(Files.write(page, run.outBytes()));
    }

    private static String style(String selector, String property) throws IOException {
        return browser.evaluate("getComputedStyle(document.querySelector('%s')).%s".formatted(selector, property))
                .asText();
    }
}
