package dev.holdgate.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.StreamCutException;
import dev.holdgate.TextStream;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CutReceiptTest {
    @TempDir
    private Path root;

    private Path receipt(Site site, String act) {
        Path file = root.resolve("cut.receipt");
        Evidence.audit(site, "receipt", act, "--out", file).assertExited(0);
        return file;
    }

    @Test
    void itProvesWhatLeftEvenIfTheStreamWasDecidedAgainBeforeTheCut() throws IOException {
        Site site = new Site(StreamSite.in(root).root());
        EmbeddedPed ped = EmbeddedPed.open(site.policy(), site.state());
        TextStream stream;
        StreamCutException cut;
        try (Egress egress = Evidence.serve(ped)) {
            stream = egress.stream(Intent.to("files").purpose("chat"));
            stream.write("a secret, ");
            ped.revoke(Revocation.tenant("another"));
            cut = catchThrowableOfType(StreamCutException.class, () -> stream.write("123-45-6789 "));
        }
        Path receipt = receipt(site, stream.id());
        Path keys = Evidence.exportKeys(site);
        String key = HexFormat.of().formatHex(cut.digestKey().orElseThrow());

        Run run = Evidence.verify(receipt, keys, Files.writeString(root.resolve("got"), "a [REDACTED], "), key);

        run.assertExited(0);
        assertThat(run.out())
                .contains("was cut short", "14 B", "the rest was denied")
                .doesNotContain("at least");
        Evidence.verify(receipt, keys, Files.writeString(root.resolve("got"), "a [REDACTED]. "), key)
                .assertFailed(3, "not those released");
    }

    @Test
    void theFirstReleasesLogHasOneToo() throws IOException {
        Path fixture = Path.of(System.getProperty("holdgate.root"), "cli/src/test/resources/fixtures/v1");
        Site site = new Site(fixture);
        JsonNode act = Evidence.audit(site, "list", "--outcome", "cut_short", "--json")
                .json()
                .getFirst();

        JsonNode proven = Run.holdgate(
                        "receipt",
                        "verify",
                        receipt(site, act.get("act").asText()),
                        "--key",
                        fixture.resolve("log.pub"),
                        "--json")
                .json()
                .getFirst();

        for (String member : new String[] {"outcome", "bytes", "digest", "code", "rule"}) {
            assertThat(proven.get(member)).as(member).isNotNull().isEqualTo(act.get(member));
        }
    }
}
