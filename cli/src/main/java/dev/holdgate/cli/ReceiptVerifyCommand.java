package dev.holdgate.cli;

import dev.holdgate.cli.receipt.Payload;
import dev.holdgate.cli.receipt.ProvenRelease;
import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.format.digest.DigestKey;
import dev.holdgate.ped.internal.audit.ActFields;
import dev.holdgate.ped.internal.checkpoint.Checkpoint;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.log.Entry;
import dev.holdgate.ped.internal.merkle.VerificationException;
import dev.holdgate.ped.internal.receipt.Receipt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "verify", description = "Check, with only a public key, that a receipt proves a release.")
final class ReceiptVerifyCommand extends Action {
    @Command(name = "receipt", description = "Check receipts.", subcommands = ReceiptVerifyCommand.class)
    static final class Group {}

    @Parameters(paramLabel = "RECEIPT")
    private Path file;

    @Option(
            names = "--key",
            required = true,
            paramLabel = "PUBLIC_KEY",
            description = "A trusted key, or a file of them, from 'holdgate keys export'.")
    private List<String> keys;

    @Option(
            names = "--payload",
            paramLabel = "FILE",
            description = "Also check that this is what was released: the delivered file, or its raw bytes.")
    private @Nullable Path payload;

    @Option(names = "--digest-key", paramLabel = "KEY", description = "The act's digest key, in hex, for --payload.")
    private @Nullable String digestKey;

    @Option(names = "--json", description = "Print the act as a line of JSON.")
    private boolean json;

    @Override
    ExitStatus run() {
        if ((payload == null) != (digestKey == null)) {
            throw new Failure(ExitStatus.BAD_INPUT, "--payload and --digest-key go together");
        }
        if (payload != null && !Files.isRegularFile(payload)) {
            throw new Failure(ExitStatus.BAD_INPUT, payload + ": no such regular file");
        }
        DigestKey key = digestKey == null ? null : parse(digestKey);
        ProvenRelease release = verify(SmallFiles.publicKeys(keys));
        if (payload != null && key != null) {
            try {
                Payload.verify(payload, key, release);
            } catch (IOException e) {
                throw Failure.unreadable(payload, e);
            } catch (VerificationException e) {
                throw new Failure(ExitStatus.REFUSED, payload + " does not match the receipt: " + e.getMessage(), e);
            }
        }
        print(release);
        return ExitStatus.OK;
    }

    private ProvenRelease verify(List<Verifier> trusted) {
        try {
            return ProvenRelease.of(Receipt.verify(SmallFiles.read(file, Receipt.MAX_BYTES), trusted));
        } catch (VerificationException e) {
            throw new Failure(ExitStatus.REFUSED, file + " does not verify: " + e.getMessage(), e);
        }
    }

    private static DigestKey parse(String hex) {
        if (!hex.strip().matches("\\p{XDigit}{64}")) {
            throw new Failure(ExitStatus.BAD_INPUT, "--digest-key takes 64 hex digits");
        }
        return new DigestKey(HexFormat.of().parseHex(hex.strip()));
    }

    private void print(ProvenRelease release) {
        Checkpoint checkpoint = release.checkpoint();
        Entry.CutShort cut = release.cut();
        if (json) {
            JsonLine line = new JsonLine()
                    .put("outcome", cut == null ? "released" : "cut_short")
                    .put("time", release.releasedAt().toString())
                    .putAll(ActFields.of(release.act(), release.content()))
                    .putTexts("rules", release.rules())
                    .put("policy_epoch", release.policyEpoch());
            if (cut != null) {
                line.put("code", cut.code().id()).put("rule", cut.rule()).put("reason", cut.reason());
                line.put("exact", release.isExact());
            }
            terminal.out()
                    .line(line.put("log", checkpoint.origin())
                            .put("key", checkpoint.signer().id())
                            .put("payload_checked", payload != null));
            return;
        }
        terminal.out()
                .line("verified: act " + release.act().id() + (cut == null ? " was released at " : " was cut short at ")
                        + release.releasedAt());
        terminal.out()
                .line("  " + (release.isExact() ? "" : "at least ") + ActText.brief(release.act(), release.content()));
        terminal.out()
                .line("  allowed by " + String.join(", ", release.rules()) + ", in policy epoch "
                        + release.policyEpoch());
        if (cut != null) {
            terminal.out().line("  the rest was denied: " + cut.code().id() + " (" + cut.rule() + "): " + cut.reason());
        }
        terminal.out().line("  signed by key " + checkpoint.signer().id() + " of " + checkpoint.origin());
        terminal.out().line(payload == null ? "  no payload was checked" : "  " + payload + " is what was released");
    }
}
