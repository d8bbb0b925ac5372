package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.ped.ShadowReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShadowTest {
    private static final String ADS = Site.POLICY.replace("search", "ads");

    private Site site;
    private Service service;

    @BeforeEach
    void start(@TempDir Path directory) throws IOException {
        site = Site.in(directory);
        service = Service.at(site);
    }

    @AfterEach
    void stop() {
        service.close();
    }

    @Test
    void disagreementsAreCountedByKindAndChangeNoOutcome() throws IOException {
        shadow("start", write(ADS)).assertExited(0);

        assertThat(Stream.of("search", "ads", "ads", "training").map(service::send))
                .containsExactly("released", "EF-013 tensors", "EF-013 tensors", "EF-013 tensors");

        Run run = shadow("report", "--json");
        run.assertExited(0);
        List<JsonNode> lines = run.json();
        assertThat(lines).hasSize(3);
        assertThat(lines.get(0).get("count").asInt()).isEqualTo(2);
        assertThat(lines.get(0).get("live").asText()).isEqualTo("deny: EF-013 (tensors)");
        assertThat(lines.get(0).get("shadow").asText()).startsWith("allow: 'tensors'");
        assertThat(lines.get(1).get("fields").asText()).contains("purpose=search", "shape=2");
        assertThat(lines.get(2).toString()).contains("\"compared\":4,\"disagreed\":3,\"skipped\":0");
        assertThat(site.arrived()).hasSize(1);
    }

    @Test
    void aShadowThatAllowsEverythingReleasesNothingAndOpensNoDestination() throws IOException {
        service.ped()
                .startShadow(
                        write(Site.POLICY.replace("    purpose: search\n", "").replace("out}\n  t", "new}\n  t")));

        assertThat(service.send("ads")).isEqualTo("EF-013 tensors");

        assertThat(report().disagreed()).isEqualTo(1);
        assertThat(site.arrived()).isEmpty();
        assertThat(site.root().resolve("new")).doesNotExist();
        assertThat(service.ped().reload()).isEqualTo(1);
    }

    @Test
    void otherTermsOrAnotherPlaceDisagreeButAnotherNameDoesNot() throws IOException {
        assertThat(shadowsOf(Site.POLICY.replace("tensors", "renamed"))).isEmpty();
        assertThat(shadowsOf(Site.POLICY + "    budget: {acts: 1, window: 90m}\n"))
                .containsExactly("allow: 'tensors', with the budget of 'tensors', 1 acts in 1h30m; durability disk");
        assertThat(shadowsOf(Site.POLICY.replace("path: out", "path: new")))
                .singleElement()
                .asString()
                .endsWith("'partner' is declared differently");
        assertThat(shadowsOf(Site.POLICY.replace("partner", "other")))
                .containsExactly("deny: EF-020 (destination:declared)");
    }

    @Test
    void aShadowSeesItsOwnJurisdictions() throws IOException {
        String abroad = Site.POLICY.replace("path: out", "path: out, jurisdiction: US") + "    jurisdiction: US\n";

        assertThat(shadowsOf(abroad)).singleElement().asString().startsWith("allow");
    }

    @Test
    void promotingTheShadowStartsTheCountAfresh() throws IOException {
        service.ped().startShadow(write(ADS));
        service.send("ads");
        shadow("report", "--strict").assertExited(3);

        service.reload(ADS);

        shadow("report", "--strict").assertExited(3);
        service.send("ads");
        shadow("report", "--strict").assertExited(0);
        assertThat(shadow("stop").out()).contains("0 of 1 act decided differently");
        shadow("report").assertFailed(2, "no shadow policy");
    }

    @Test
    void aBadFileLeavesTheLastShadowRunning() throws IOException {
        service.ped().startShadow(write(ADS));

        shadow("start", write(ADS + "    colour: blue\n")).assertFailed(2, "shadow.yaml:11:5");

        service.send("ads");
        assertThat(report().disagreed()).isEqualTo(1);
    }

    @Test
    void aPurposeCannotSteerTheTerminalOrTheShell() throws IOException {
        service.ped().startShadow(write(Site.POLICY.replace("    purpose: search\n", "")));
        service.hold(Evidence.withOldNames("\033[2J it's $(id)", null))
                .release()
                .join();

        assertThat(shadow("report").out()).contains("purpose='\\u001b[2J it'\\''s $(id)'");
    }

    private List<String> shadowsOf(String policy) throws IOException {
        service.ped().startShadow(write(policy));
        assertThat(List.of(service.send("search"), service.send("search"))).containsOnly("released");
        return report().disagreements().stream()
                .map(ShadowReport.Disagreement::shadow)
                .toList();
    }

    private ShadowReport report() {
        return service.ped().shadowReport().orElseThrow();
    }

    private Path write(String policy) throws IOException {
        return Files.writeString(site.root().resolve("shadow.yaml"), policy);
    }

    private Run shadow(Object... words) {
        return Run.holdgate(Stream.of(List.of("policy", "shadow"), List.of(words), List.of("--state", site.state()))
                .flatMap(List::stream)
                .toArray());
    }
}
