package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.Egress;
import dev.holdgate.ped.EmbeddedPed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupCommandTest {
    private Site site;
    private Path backup;

    @BeforeEach
    void releaseOneAct(@TempDir Path root) throws IOException {
        site = Site.in(root);
        backup = site.root().resolve("the backup.zip");
        Evidence.released(site);
    }

    private Run backUp(Path file) {
        return Run.holdgate("backup", "--state", site.state(), file);
    }

    private Run restore(Path file, Path state, Object... more) {
        return Run.holdgate(Stream.concat(Stream.of("restore", file, "--state", state), Stream.of(more))
                .toArray());
    }

    private static String mode(Path file) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
    }

    @Test
    void aRunningOwnersStateComesBackWholeAndPrivate() throws IOException {
        Run.holdgate("client", "add", "--state", site.state(), "--tenant", "acme")
                .assertExited(0);
        try (EmbeddedPed ped = EmbeddedPed.open(site.policy(), site.state());
                Egress egress = Evidence.serve(ped)) {
            ped.state().store().put("pins", "server", "tools");
            Evidence.release(egress, Evidence.ALLOWED).orElseThrow();
            backUp(backup).assertExited(0);
            restore(backup, site.state()).assertFailed(2, "is not empty", "another parent folder");
        }
        Path copy = site.root().resolve("elsewhere/state");

        Run run = restore(backup, copy);

        run.assertExited(0);
        assertThat(run.out()).contains("has forgotten all since", "revocations", "no checkpoint was found");
        assertThat(Run.holdgate("status", "--state", copy).out())
                .contains("since the restore")
                .doesNotContain("crashed");
        assertThat(mode(backup)).isEqualTo("rw-------");
        for (Path file : Evidence.tree(copy)) {
            assertThat(mode(file)).endsWith("------");
        }
        for (String folder : List.of("keys", "clients", "pins")) {
            for (Path file : Evidence.tree(site.state().resolve(folder))) {
                if (Files.isRegularFile(file)) {
                    assertThat(copy.resolve(site.state().relativize(file))).hasSameBinaryContentAs(file);
                }
            }
        }
        assertThat(Run.holdgate("audit", "list", "--state", copy).out()).hasLineCount(2);
    }

    @Test
    void aRollbackIsRefusedUntilItIsAcceptedAndIsDetectedAgainAfterwards() throws IOException {
        Path named = site.root().resolve("named");
        Path older = site.root().resolve("older.zip");
        backUp(older).assertExited(0);
        Evidence.released(site, "--checkpoint", named);
        backUp(backup).assertExited(0);
        Evidence.released(site, "--checkpoint", named);
        byte[] latest = Files.readAllBytes(named);
        Files.move(site.state(), site.root().resolve("lost"));

        restore(backup, site.state()).assertFailed(3, "EF-032", "records that the backup lacks", "--accept-rollback");
        Run accepted = restore(backup, site.state(), "--checkpoint", named, "--accept-rollback");

        accepted.assertExited(0);
        assertThat(accepted.out()).contains("rolled back: " + named);
        assertThat(site.root().resolve("named.before-restore-1")).hasBinaryContent(latest);
        restore(older, site.root().resolve("other")).assertFailed(3, "EF-032", "another parent folder");
        Evidence.released(site, "--checkpoint", named);
        assertThat(Evidence.audit(site, "verify").out())
                .contains("3 released", "may have been lost", "records lost: at least");
        assertThat(Evidence.audit(site, "list").out()).containsOnlyOnce("  restored  ");
        assertThat(Evidence.audit(site, "list", "--json").err()).contains("was restored");
        assertThat(Evidence.audit(
                                site,
                                "list",
                                "--json",
                                "--cursor-file",
                                site.root().resolve("cursor"))
                        .json())
                .filteredOn(event -> event.get("outcome").asText().equals("restored"))
                .singleElement()
                .matches(event -> event.get("lost_records").asLong() > 0 && event.has("backup_time"));
    }

    @Test
    void aBackupThatLosesNothingNeedsNoConsent() throws IOException {
        backUp(backup).assertExited(0);
        Files.move(site.state(), site.root().resolve("lost"));

        assertThat(restore(backup, site.state()).out()).contains("the log continues");
        Evidence.released(site);
    }

    @Test
    void aBackupNeverReplacesAFileOrLiesInTheState() {
        backUp(site.policy()).assertFailed(2, "exists already");
        backUp(site.state().resolve("backup")).assertFailed(2, "inside the state directory");
        backUp(site.root().resolve("no/backup")).assertFailed(2, "no such directory");
    }

    @Test
    void whatIsNotAWholeBackupRestoresNothing() throws IOException {
        backUp(backup).assertExited(0);
        byte[] whole = Files.readAllBytes(backup);
        byte[] changed = whole.clone();
        changed[100] ^= 1;
        Path bad = site.root().resolve("bad");
        Path copy = site.root().resolve("elsewhere/state");

        restore(site.policy(), copy).assertFailed(2, "not a backup");
        restore(Files.write(bad, Arrays.copyOf(whole, whole.length - 30)), copy).assertFailed(2, "cut short");
        restore(Files.write(bad, changed), copy).assertFailed(2, "checksum");
        restore(repacked("holdgate-backup", "# holdgate backup, version 2\n"), copy)
                .assertFailed(2, "later version");
        restore(repacked("../outside", "text"), copy).assertFailed(2, "a name that no backup has");
        restore(repacked("head", "text"), copy).assertFailed(3, "the backup is damaged");

        assertThat(copy.getParent().toFile().list()).containsExactly("state");
        restore(backup, copy).assertExited(0);
    }

    /** Returns the backup with one entry replaced or added. */
    private Path repacked(String name, String content) throws IOException {
        Path file = site.root().resolve("repacked");
        try (ZipFile in = new ZipFile(backup.toFile());
                ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(file))) {
            for (ZipEntry entry : Collections.list(in.entries())) {
                if (!entry.getName().equals(name)) {
                    out.putNextEntry(new ZipEntry(entry.getName()));
                    in.getInputStream(entry).transferTo(out);
                }
            }
            out.putNextEntry(new ZipEntry(name));
            out.write(content.getBytes(UTF_8));
        }
        return file;
    }
}
