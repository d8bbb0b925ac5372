package dev.holdgate.cli;

import dev.holdgate.cli.terminal.Terminal;
import dev.holdgate.ped.internal.checkpoint.Verifier;
import dev.holdgate.ped.internal.control.Owner;
import dev.holdgate.ped.internal.control.Owners;
import dev.holdgate.ped.internal.keys.KeyDirectory;
import dev.holdgate.ped.internal.keys.Token;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.StateOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands for the key that signs checkpoints. None prints a private key. */
@Command(
        name = "keys",
        description = "Show, export and replace the log's signing key.",
        subcommands = {
            KeysCommand.Show.class,
            KeysCommand.Export.class,
            KeysCommand.Rotate.class,
            KeysCommand.Move.class
        })
final class KeysCommand {
    private static List<Verifier> publicKeys(ExistingState state) {
        Path directory = state.directory().resolve(KeyDirectory.NAME);
        try {
            return KeyDirectory.publicKeys(directory);
        } catch (IOException e) {
            throw Failure.unreadable(directory, e);
        }
    }

    private static ExitStatus announce(Terminal terminal, Verifier key) {
        terminal.out().line(key.toString());
        terminal.err().line("Key " + key.id() + " now signs. Those who verify need it, as well as the earlier keys.");
        return ExitStatus.OK;
    }

    @Command(name = "show", description = "List the log's keys, oldest first.")
    static final class Show extends Action {
        @Mixin
        private ExistingState state;

        @Override
        ExitStatus run() {
            List<Verifier> keys = publicKeys(state);
            for (Verifier key : keys) {
                String kind = switch (key.algorithm()) {
                    case ED25519 -> "Ed25519, file";
                    case ECDSA -> "P-256, PKCS#11";
                };
                String use = key.equals(keys.getLast()) ? "signing" : "retired";
                terminal.out().line("%s  %s  %-14s  %s".formatted(key.id(), use, kind, key));
            }
            return ExitStatus.OK;
        }
    }

    @Command(name = "export", description = "Print every public key, one a line: what --key takes.")
    static final class Export extends Action {
        @Mixin
        private ExistingState state;

        @Override
        ExitStatus run() {
            publicKeys(state).forEach(key -> terminal.out().line(key.toString()));
            return ExitStatus.OK;
        }
    }

    @Command(name = "rotate", description = "Sign with a new key from now on. Old receipts still verify.")
    static final class Rotate extends Action {
        @Mixin
        private ExistingState state;

        @Override
        ExitStatus run() {
            return announce(terminal, state.ask(Owner::rotateKey));
        }
    }

    /** It does not go through a running owner, which would lack the PIN, and should load no library on request. */
    @Command(
            name = "pkcs11",
            description = {
                "Sign with a key that is made in a PKCS#11 token. Stop the owner first.",
                "From then on every owner needs the token's PIN in " + Token.PIN_VARIABLE + "."
            })
    static final class Move extends Action {
        @Mixin
        private ExistingState state;

        @Option(names = "--library", paramLabel = "FILE", required = true, description = "The token's PKCS#11 module.")
        private Path library;

        @Option(names = "--slot", paramLabel = "ID", required = true, description = "The slot's ID, in decimal.")
        private long slot;

        @Override
        ExitStatus run() throws IOException {
            Token token = Failure.onBadInput(() -> new Token(library.toAbsolutePath(), slot));
            try (DirectoryState owned = Owners.open(state.directory(), StateOptions.defaults())) {
                return announce(terminal, owned.signing().rotateKey(keys -> keys.moveTo(token)));
            }
        }
    }
}
