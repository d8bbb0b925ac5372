package dev.holdgate.chat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.testkit.Site;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProviderStateTest {
    private static final String POLICY = "destinations: {app: {type: caller}}\n";
    private static final Intent ACME = Intent.to("app").tenant("acme");
    private static final String THOUGHT = "The number is 123-45-6789.";

    @TempDir
    Path directory;

    @Test
    void anyTextComesBackAsItWasAndCannotBeReadMeanwhile() throws Exception {
        try (Site site = Site.open(directory, POLICY)) {
            Egress egress = site.egress();
            for (String plain : List.of("", "\0", "\uFEFFé😀", "half \ud83d", THOUGHT.repeat(10_000))) {
                String sealed = ProviderState.seal(egress, ACME, plain);

                assertThat(sealed).matches("holdgate1\\.[\\w-]+").isNotEqualTo(ProviderState.seal(egress, ACME, plain));
                assertThat(new String(Base64.getUrlDecoder().decode(sealed.substring(10)), ISO_8859_1))
                        .doesNotContain("6789");
                assertThat(ProviderState.open(egress, ACME.request("later"), sealed))
                        .hasValue(plain);
            }
        }
    }

    @Test
    void itOpensOnlyUnchangedForItsTenantAndUnderItsSecret(@TempDir Path other) throws Exception {
        try (Site site = Site.open(directory, POLICY);
                Site stranger = Site.open(other, POLICY)) {
            Egress egress = site.egress();
            String sealed = ProviderState.seal(egress, ACME, THOUGHT);

            assertThat(ProviderState.open(egress, ACME.tenant("globex"), sealed))
                    .isEmpty();
            assertThat(ProviderState.open(egress, Intent.to("app"), sealed)).isEmpty();
            assertThat(ProviderState.open(stranger.egress(), ACME, sealed)).isEmpty();
            for (int i = 0; i < sealed.length() - 1; i++) {
                String start = sealed.substring(0, i);
                String changed = start + (sealed.charAt(i) == 'A' ? 'B' : 'A') + sealed.substring(i + 1);
                assertThat(List.of(start, start + '!', changed))
                        .allMatch(text -> ProviderState.open(egress, ACME, text).isEmpty());
            }
        }
    }

    @Test
    void itOpensAfterARestartAndARotationOfTheLogsKey() throws Exception {
        String sealed;
        try (Site site = Site.open(directory, POLICY)) {
            sealed = ProviderState.seal(site.egress(), ACME, THOUGHT);
            ((DirectoryState) site.ped().state()).signing().rotateKey();
        }
        try (Site site = Site.open(directory, POLICY)) {
            assertThat(ProviderState.open(site.egress(), ACME, sealed)).hasValue(THOUGHT);
        }
    }

    /** The sealed text was made from the format's description, by another implementation of the cipher. */
    @Test
    void theDocumentedFormatOpens() throws Exception {
        try (Site site = Site.open(directory, POLICY)) {
            Files.writeString(
                    directory.resolve("state/secret"), "# holdgate secret, version 1\n" + "07".repeat(32) + "\n");

            assertThat(ProviderState.open(
                            site.egress(),
                            ACME,
                            "holdgate1.AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB0TYgNTPKGQmGuBa6YkuJ4l9r_XfaZXvwtM8"))
                    .hasValue("signature");
        }
    }

    @Test
    void aDamagedSecretIsADenialThatNamesIt() throws Exception {
        try (Site site = Site.open(directory, POLICY)) {
            Files.writeString(directory.resolve("state/secret"), "damaged");

            assertThatThrownBy(() -> ProviderState.seal(site.egress(), ACME, THOUGHT))
                    .isInstanceOfSatisfying(
                            NotReleasedException.class,
                            e -> assertThat(e.outcome().toString()).contains("EF-032", "state:secret"));
        }
    }
}
