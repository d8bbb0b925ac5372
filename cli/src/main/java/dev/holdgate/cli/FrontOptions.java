package dev.holdgate.cli;

import dev.holdgate.Intent;
import dev.holdgate.cli.serve.ApiKeys;
import dev.holdgate.cli.serve.Clients;
import dev.holdgate.cli.serve.Jwts;
import dev.holdgate.cli.serve.ServerTls;
import dev.holdgate.data.Labels;
import dev.holdgate.openai.OpenAiServer;
import dev.holdgate.ped.internal.policy.yaml.Quantities;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Option;

/** The options of {@code serve} that face its clients: where it listens, who they are, and what they may take. */
final class FrontOptions {
    @Option(
            names = "--listen",
            paramLabel = "[HOST:]PORT",
            required = true,
            description = "Where to listen. Without a host, on loopback.")
    private String listen;

    @ArgGroup(exclusive = false)
    private @Nullable Tls tls;

    @Option(
            names = "--behind-tls-proxy",
            description = "Speak plain HTTP off loopback, since a proxy in front provides TLS.")
    private boolean behindProxy;

    @ArgGroup(exclusive = false)
    private @Nullable Jwt jwt;

    @Option(
            names = "--public-metrics",
            description = "Serve /metrics, which needs no key, even off loopback or behind a proxy.")
    private boolean publicMetrics;

    @Option(names = "--max-requests", paramLabel = "N", description = "The most requests in flight. Default: 4096.")
    private int maxRequests = 4096;

    @Option(names = "--max-body", paramLabel = "SIZE", description = "The largest request, up to 16MiB. Default: 8MiB.")
    private String maxBody = "8MiB";

    @Option(
            names = "--max-rate",
            paramLabel = "N",
            description = "The most requests in a second from one tenant. Default: 10000.")
    private int maxRate = 10_000;

    @Option(
            names = "--client-timeout",
            paramLabel = "TIME",
            description = "How long a client may take to send a request, or take none of its answer. Default: 30s.")
    private String clientTimeout = "30s";

    @Option(
            names = "--grace",
            paramLabel = "TIME",
            description = "How long open answers may take to finish at a stop. Default: 2m.")
    private String grace = "2m";

    static final class Tls {
        @Option(
                names = "--tls-cert",
                paramLabel = "FILE",
                required = true,
                description = "The server's certificate and its chain, as PEM.")
        Path certificate;

        @Option(names = "--tls-key", paramLabel = "FILE", required = true, description = "Its private key, as PEM.")
        Path key;

        @Option(
                names = "--client-ca",
                paramLabel = "FILE",
                description = "Accept the clients whose certificates these issue, as PEM.")
        @Nullable
        Path clientAuthorities;
    }

    static final class Jwt {
        @Option(
                names = "--jwks",
                paramLabel = "URL|FILE",
                required = true,
                description = "Accept JWTs that these keys sign.")
        String jwks;

        @Option(
                names = "--issuer",
                paramLabel = "ISS",
                required = true,
                description = "The issuer that a JWT must name.")
        String issuer;

        @Option(
                names = "--audience",
                paramLabel = "AUD",
                required = true,
                description = "The audience that a JWT must name.")
        String audience;

        @Option(
                names = "--tenant-claim",
                paramLabel = "CLAIM",
                description = "The claim that gives the tenant. Default: sub.")
        String tenantClaim = "sub";

        @Option(
                names = "--label-claim",
                paramLabel = "[LABEL=]CLAIM",
                description = "A claim that gives a label. Can be repeated.")
        List<String> labelClaims = new ArrayList<>();

        Clients.Tokens tokens() throws IOException {
            if (issuer.isBlank() || audience.isBlank() || tenantClaim.isBlank()) {
                throw new IllegalArgumentException("--issuer, --audience and --tenant-claim cannot be empty");
            }
            Map<String, String> labels = new HashMap<>();
            for (String each : labelClaims) {
                String[] parts = each.split("=", 2);
                if (labels.put(Labels.key(parts[0]), parts[parts.length - 1]) != null) {
                    throw new IllegalArgumentException("the label '" + parts[0] + "' is given twice");
                }
            }
            return new Clients.Tokens(new Jwts(jwks, issuer, audience), tenantClaim, labels);
        }
    }

    Duration grace() {
        return Quantities.parseTime(grace);
    }

    /** Returns the files that the model server must not see. */
    List<Path> secrets() {
        return tls == null ? List.of() : List.of(tls.key);
    }

    boolean takesOnlyKeys() {
        return jwt == null && (tls == null || tls.clientAuthorities == null);
    }

    /** Metrics name no tenant, but they show the load and the denials to anyone who can connect. */
    boolean servesMetrics() throws IOException {
        return publicMetrics
                || (!behindProxy && Listening.address(listen).getAddress().isLoopbackAddress());
    }

    /** Checks the options, and reads their files. It opens no port. */
    OpenAiServer.Builder builder(Intent to, ApiKeys keys) throws IOException {
        InetSocketAddress address = Listening.address(listen);
        if (tls == null && !behindProxy && !address.getAddress().isLoopbackAddress()) {
            throw new IllegalArgumentException(
                    "off loopback, keys and answers need TLS: give --tls-cert and --tls-key, or --behind-tls-proxy if a proxy provides it");
        }
        OpenAiServer.Builder server = OpenAiServer.builder()
                .host(address.getAddress())
                .port(address.getPort())
                .maxRequests(maxRequests)
                .maxBodyBytes((int) Math.min(Integer.MAX_VALUE, Quantities.parseSize(maxBody)))
                .requestsPerSecond(maxRate)
                .clientTimeout(Quantities.parseTime(clientTimeout))
                .grace(grace())
                .authenticator(new Clients(to, keys, jwt == null ? null : jwt.tokens()));
        return tls == null
                ? server
                : server.tls(
                        ServerTls.context(tls.certificate, tls.key, tls.clientAuthorities),
                        tls.clientAuthorities != null);
    }
}
