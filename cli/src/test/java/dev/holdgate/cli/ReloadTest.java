package dev.holdgate.cli;

import static dev.holdgate.cli.Service.brief;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Destination;
import dev.holdgate.Held;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.TextStream;
import dev.holdgate.ped.PolicyException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReloadTest {
    private static final Intent SEARCH = Intent.to("partner").purpose("search");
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
    void theCommandPutsAnEditInForceInANewEpoch() throws IOException {
        service.edit(ADS);
        assertThat(service.send("search")).isEqualTo("released");

        Run run = reload();

        run.assertExited(0);
        assertThat(run.out()).isEqualTo(site.policy() + ": in force, in epoch 2\n");
        assertThat(service.send("search")).isEqualTo("EF-013 tensors");
        assertThat(service.send("ads")).isEqualTo("released");
    }

    @Test
    void aCommentKeepsTheEpochAndGoingBackDoesNot() throws IOException {
        service.edit("# reviewed\n" + Site.POLICY);

        assertThat(reload().out()).contains("unchanged, still in epoch 1");
        assertThat(service.reload(ADS)).isEqualTo(2);
        assertThat(service.reload(Site.POLICY)).isEqualTo(3);
    }

    @Test
    void aBadFileLeavesTheOldPolicyInForceAndSaysSo() throws IOException {
        service.edit(ADS.replace("purpose", "purpse"));
        Run run = reload();
        Files.delete(site.policy());

        run.assertExited(2);
        assertThat(run.err()).contains(site.policy() + ":10:5: ", "did you mean 'purpose'?", "still in force");
        assertThatThrownBy(service.ped()::reload).isInstanceOf(PolicyException.class);
        assertThat(service.send("search")).isEqualTo("released");
        assertThat(service.reload(Site.POLICY)).isEqualTo(1);
    }

    @Test
    void withNoOwnerThereIsNothingToReload() {
        service.close();

        reload().assertFailed(2, "no running owner");
        assertThatThrownBy(service.ped()::reload).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void anActThatIsOnlyHeldIsJudgedByTheNewPolicy() throws IOException {
        Held search = service.hold(SEARCH);
        Held ads = service.hold(SEARCH.purpose("ads"));

        service.reload(ADS);

        assertThat(brief(search.release().join())).isEqualTo("EF-013 tensors");
        assertThat(brief(ads.release().join())).isEqualTo("released");
    }

    @ParameterizedTest
    @ValueSource(strings = {"path: elsewhere", "path: out, jurisdiction: US"})
    void anActHeldForADestinationThatHasChangedReachesNeither(String declared) throws IOException {
        Held held = service.hold(SEARCH);

        service.reload(Site.POLICY.replace("path: out", declared));
        Outcome later = service.hold(SEARCH).release().join();

        assertThat(brief(held.release().join())).isEqualTo("EF-030 destination:changed");
        try (var files = Stream.of("out", "elsewhere")
                .flatMap(name ->
                        Stream.ofNullable(site.root().resolve(name).toFile().listFiles()))
                .flatMap(Stream::of)
                .map(File::toPath)) {
            assertThat(files.filter(file -> file.toString().endsWith(".safetensors")))
                    .containsExactly(((Outcome.Released) later).path().orElseThrow())
                    .allMatch(file -> file.getParent().endsWith(declared.contains("out") ? "out" : "elsewhere"));
        }
    }

    @Test
    void destinationsComeAndGo() throws IOException {
        Held held = service.hold(SEARCH);

        service.reload(Site.POLICY.replace("partner", "archive"));

        assertThat(brief(held.release().join())).isEqualTo("EF-020 tensors");
        assertThat(service.send("search")).isEqualTo("EF-020 destination:declared");
        assertThat(brief(service.hold(Intent.to("archive").purpose("search"))
                        .release()
                        .join()))
                .isEqualTo("released");
    }

    @Test
    void whatTheHostRegisteredIsUsedOnlyWhileItIsDeclaredWithItsType() throws IOException {
        String toBuffer = Site.POLICY.replace("type: directory, path: out", "type: buffer");
        ByteBuffer buffer = ByteBuffer.allocate(64);
        service.close();
        service.edit(toBuffer);
        service = Service.at(site, builder -> builder.destination("partner", Destination.buffer(buffer)));

        service.reload(toBuffer.replace("buffer", "channel"));
        assertThat(service.send("search")).isEqualTo("EF-020 destination:registered");
        service.reload(Site.POLICY);
        assertThat(service.send("search")).isEqualTo("released");
        assertThat(buffer.position()).isZero();
        service.reload(toBuffer);
        assertThat(service.send("search")).isEqualTo("released");
        assertThat(buffer.position()).isEqualTo(8);
    }

    @Test
    void anOpenStreamIsCutShortOnlyByAPolicyThatForbidsIt() throws Exception {
        String text = Site.POLICY.replace("ACCELERATOR_EGRESS", "DATA_EXPORT");
        service.reload(text);
        try (TextStream stream = service.egress().stream(SEARCH)) {
            stream.write("one");
            service.reload(text + "# reviewed\n");
            stream.write("two");

            service.reload(text + "    durability: process\n");

            stream.write("three");

            service.reload(Site.POLICY);

            assertThatThrownBy(() -> stream.write("four")).hasMessageContaining("cut short after 11 bytes: EF-014");
        }
    }

    @Test
    void aReloadRefillsNoBudget() throws IOException {
        String budget = "    budget: {acts: 1, window: 1h}\n";
        service.reload(Site.POLICY + budget);
        assertThat(service.send("search")).isEqualTo("released");

        service.reload(ADS + budget);

        assertThat(service.send("ads")).isEqualTo("EF-012 tensors");
    }

    private Run reload() {
        return Run.holdgate("policy", "reload", "--state", site.state());
    }
}
