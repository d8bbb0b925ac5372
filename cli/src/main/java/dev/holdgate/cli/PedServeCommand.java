package dev.holdgate.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdgate.cli.serve.ServerTls;
import dev.holdgate.fleet.internal.remote.PedServer;
import dev.holdgate.spi.ped.PolicyDomain;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description = "Decide and sign the acts of sinks in other processes, until it is stopped. It needs --fleet.")
final class PedServeCommand extends Action {
    private static final String PASSWORD = "HOLDGATE_TLS_PASSWORD";

    @Mixin
    private PedOptions ped;

    @ArgGroup(multiplicity = "1")
    private Where where;

    @Command(name = "ped", description = "Run the PED in a process of its own.", subcommands = PedServeCommand.class)
    static final class Group {}

    /** Exactly one is set. */
    static final class Where {
        @Option(names = "--socket", paramLabel = "PATH", description = "A Unix socket, for this user and this group.")
        @Nullable
        Path socket;

        @ArgGroup(exclusive = false)
        Tls tls;
    }

    static final class Tls {
        @Option(
                names = "--listen",
                paramLabel = "[HOST:]PORT",
                required = true,
                description = "Mutual TLS, by default on loopback.")
        String listen;

        @Option(
                names = "--keystore",
                paramLabel = "FILE",
                required = true,
                description = "This PED's key and certificate, as PKCS #12. Its password is in " + PASSWORD + ".")
        Path keys;

        @Option(
                names = "--trust",
                paramLabel = "FILE",
                required = true,
                description = "The sinks' certificates, or those that issue them, as PEM.")
        Path trusted;

        SSLContext context() {
            try (InputStream pem = Files.newInputStream(trusted)) {
                char[] password =
                        requireNonNullElse(System.getenv(PASSWORD), "").toCharArray();
                KeyManagerFactory own = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
                own.init(KeyStore.getInstance(keys.toFile(), password), password);
                SSLContext context = SSLContext.getInstance("TLSv1.3");
                context.init(
                        own.getKeyManagers(),
                        ServerTls.trusting(
                                CertificateFactory.getInstance("X.509").generateCertificates(pem)),
                        null);
                return context;
            } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
                throw new Failure(
                        ExitStatus.BAD_INPUT, keys + " or " + trusted + " cannot be used: " + Failure.reason(e), e);
            }
        }
    }

    @Override
    ExitStatus run() throws IOException {
        if (!ped.isInFleet()) {
            throw new Failure(ExitStatus.BAD_INPUT, "give --fleet: sinks read epochs and evidence from its database");
        }
        SSLContext tls = where.socket == null ? where.tls.context() : null;
        try (StopSignal signal = new StopSignal();
                PolicyDomain opened = ped.open();
                PedServer server = new PedServer(opened)) {
            CompletableFuture<Throwable> end = server.fault();
            signal.whenRaised(() -> end.cancel(false));
            if (tls == null) {
                server.listen(requireNonNull(where.socket));
            }
            String place = tls == null
                    ? String.valueOf(where.socket)
                    : "port " + server.listen(Listening.address(where.tls.listen), tls);
            terminal.out().line("serving at " + place + " with the key " + server.publicKey());
            throw new Failure(ExitStatus.FAULT, Failure.reason(end.join()));
        } catch (CancellationException _) {
            return ExitStatus.OK;
        }
    }
}
