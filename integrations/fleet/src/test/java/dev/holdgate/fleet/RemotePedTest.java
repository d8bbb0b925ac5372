package dev.holdgate.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.Custody;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Ped;
import dev.holdgate.chat.Answer;
import dev.holdgate.chat.Embeddings;
import dev.holdgate.chat.ProviderState;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.fleet.internal.remote.PedServer;
import dev.holdgate.format.act.ActId;
import dev.holdgate.format.act.Descriptor;
import dev.holdgate.format.act.Subject;
import dev.holdgate.format.authority.SignedAuthority;
import dev.holdgate.format.authority.SigningKey;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.json.Json;
import dev.holdgate.ped.Approval;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import dev.holdgate.spi.ped.PolicyDomain;
import dev.holdgate.testkit.Jvm;
import dev.holdgate.testkit.MeddledPed;
import dev.holdgate.testkit.Site;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RemotePedTest extends OnFleet {
    private static final String POLICY = """
        destinations: {app: {type: caller}, out: {type: directory, path: out}}
        rules:
          - {name: refunds, effect: allow, class: TOOL_INVOKE, when: args.amount <= 100, budget: {acts: 2, per: tenant, window: 1h}}
          - {name: finding, effect: allow, class: TOOL_INVOKE, tool: find, content: {detect: email, action: redact, mark: <mail>}}
          - {name: careful, effect: review, when: has(args.careful)}
          - {name: coarse, effect: allow, class: ACCELERATOR_EGRESS, to: app, dtype: F32, precision: {mantissa_bits: 1, otherwise: reduce}}
          - {name: chat, effect: allow, class: DATA_EXPORT, to: app, logprobs: {top: 5}, content: {name: ssn, pattern: '\\d{3}-\\d{2}', action: redact}}
          - {name: counted, effect: allow, class: DATA_EXPORT, to: app, when: has(act.tenant), budget: {bytes: 1kB, window: 1h}}
          - {name: trial, effect: deny, when: has(act.labels.trial)}
          - {name: records, effect: allow, class: DATA_EXPORT, to: out, fields: {a: {grid: 0.1}, b: {buckets: [1, 2]}}}
        """;
    private static final String REFUND = "{\"amount\":50}";

    private EmbeddedPed ped;
    private PedServer server;
    private Path socket;

    /** Is a sink in a process of its own, which presents what it is given in place of its own authority. */
    static final class OtherSink {
        private OtherSink() {}

        static void main(String[] arguments) {
            MeddledPed ped = new MeddledPed(RemotePed.atSocket(Path.of(arguments[0]), arguments[1])
                    .timeout(Duration.ofMinutes(1))
                    .open(Path.of(arguments[2]), PostgresFleet.at(arguments[3])));
            try (Egress egress = egress(ped)) {
                for (String presentation : List.of(arguments).subList(4, arguments.length)) {
                    ped.after = _ -> HexFormat.of().parseHex(presentation);
                    IO.println(invoke(egress, "thief", REFUND).substring(0, 6));
                }
            }
        }
    }

    @BeforeEach
    void serve() throws IOException {
        write(POLICY);
        socket = directory.resolve("socket");
        ped = closing(EmbeddedPed.open(policy, directory.resolve("ped/state"), fleet(postgres.port)));
        server = closing(new PedServer(ped));
        server.listen(socket);
    }

    private Ped open(RemotePed remote) {
        return closing(remote.open(directory.resolve("sink/state"), fleet(postgres.port)));
    }

    private RemotePed remote() {
        return RemotePed.atSocket(socket, server.publicKey()).timeout(Duration.ofMinutes(1));
    }

    private Egress sink() {
        return closing(egress(open(remote())));
    }

    @Test
    void aSinkIsNotReadyWhileItsPedCannotLoadTheFleetsPolicy() throws IOException {
        Egress sink = sink();
        policy = directory.resolve("other.yaml");
        write(POLICY.replace("path: out", "path: ped"));

        node("other");

        Site.await(() -> sink.whyNotReady().orElse("").contains("the PED is not ready: a new policy"));
        assertThat(invoke(sink, "acme", REFUND)).startsWith("EF-030");
    }

    private List<String> audit(String whose) {
        return new Site(null, null, directory.resolve(whose)).audit();
    }

    @Test
    void thePedDecidesAndCountsAndTheSinkKeepsItsOwnLogWithNoSecretOfThePeds() throws IOException {
        Egress sink = sink();

        assertThat(Stream.of(REFUND, "{\"amount\":5000}", REFUND, REFUND)
                        .map(arguments -> invoke(sink, "acme", arguments).replaceFirst(":.*", "")))
                .containsExactly("ran", "EF-012 (refunds)", "ran", "EF-012 (refunds)");

        sink.close();
        Site.await(() -> ped.checkpoint() != null && audit("ped").stream().noneMatch(act -> act.endsWith("OPEN")));
        assertThat(audit("sink"))
                .containsExactly(
                        "TOOL_INVOKE RELEASED", "TOOL_INVOKE DENIED", "TOOL_INVOKE RELEASED", "TOOL_INVOKE DENIED")
                .containsExactlyInAnyOrderElementsOf(audit("ped"));
        assertThat(directory.resolve("sink/state").toFile().list()).doesNotContain("authority.key", "secret");
    }

    @Test
    void aProvidersStateOpensOnEveryNodeAndASinksOnThatSinkAlone() {
        Intent acme = Intent.to("app").tenant("acme");
        Egress first = node("first").egress();
        Egress sink = sink();
        String ofFleet = ProviderState.seal(first, acme, "signature");
        String ofSink = ProviderState.seal(sink, acme, "signature");

        assertThat(ProviderState.open(node("second").egress(), acme, ofFleet)).hasValue("signature");
        assertThat(ProviderState.open(sink, acme, ofFleet)).isEmpty();
        assertThat(ProviderState.open(first, acme, ofSink)).isEmpty();
        sink.close();
        assertThat(ProviderState.open(sink(), acme, ofSink)).hasValue("signature");
    }

    @Test
    void aRemoteSinkScreensACallWithTheDetectorsThatThePolicyNames() throws Exception {
        Egress sink = closing(egress(open(remote())));
        Intent tools = Intent.to("tools").tenant("acme");

        assertThat(sink.<String>invoke("find", REFUND, tools, _ -> "kim@example.org"))
                .isEqualTo("<mail>");
        assertThat(Site.denial(() ->
                                sink.invoke("find", "{\"amount\":1,\"to\":\"kim@example.org\"}", tools, _ -> "ran"))
                        .reason())
                .contains("arguments match");
    }

    @Test
    void reductionContentRulesFieldsAndReviewCrossToTheSink() throws Exception {
        Ped remote = open(remote());
        Egress sink = closing(egress(remote));
        CompletableFuture<String> reviewed = CompletableFuture.supplyAsync(
                () -> invoke(sink, "acme", "{\"amount\":1,\"careful\":true}"), Thread::startVirtualThread);
        Descriptor export = new Descriptor(
                new ActId(UUID.randomUUID(), 1),
                Intent.to("out"),
                null,
                new Subject(ConsequenceClass.DATA_EXPORT, Custody.HOST, 0, null, Map.of(), Json.EMPTY));

        assertThat(Embeddings.release(sink, Intent.to("app"), List.of(new float[] {0.3f, 2.7f})))
                .containsExactly(new float[] {0.25f, 3f});
        assertThat(Answer.whole(sink, Intent.to("app"), "it is 123-45.")).isEqualTo("it is [REDACTED].");
        assertThat(Site.denial(() -> Answer.whole(sink, Intent.to("app").tenant("a"), "text"))
                        .reason())
                .contains("cannot count");
        Intent trial = Intent.to("app").label("trial", "yes").request("r-1");
        assertThat(Site.denial(() -> Answer.whole(sink, trial, "text")).rule()).isEqualTo("trial");
        assertThat(((PolicyDomain) remote).termValue("fields", export))
                .isNotNull()
                .isEqualTo(((PolicyDomain) ped).termValue("fields", export));
        Site.await(() -> !ped.reviews().isEmpty());
        ped.approve(ped.reviews().getFirst().id(), Approval.by("ann"));
        assertThat(reviewed.join()).isEqualTo("ran");
    }

    @Test
    void stolenAuthorityAndAuthorityForAnotherSinkAreRefusedInAnotherProcess() throws Exception {
        MeddledPed owner = new MeddledPed(open(remote()));
        owner.after = _ -> new byte[0];
        assertThat(invoke(closing(egress(owner)), "acme", REFUND)).startsWith("EF-003");
        byte[] stolen = SignedAuthority.present(
                new CborReader(owner.lastIssued).array(2).bytes(), new SigningKey(new byte[SigningKey.BYTES]));

        Process other = Jvm.running(
                        OtherSink.class,
                        socket,
                        server.publicKey(),
                        directory.resolve("other"),
                        url(),
                        HexFormat.of().formatHex(stolen),
                        HexFormat.of().formatHex(owner.lastIssued))
                .start();

        assertThat(other.inputReader(UTF_8).readAllLines()).containsExactly("EF-003", "EF-040");
    }

    @Test
    void replayedAuthorityIsRefusedAndWhatTheSinkDeniesGoesBackToTheBudget() {
        MeddledPed meddled = new MeddledPed(open(remote()));
        Egress sink = closing(egress(meddled));
        assertThat(invoke(sink, "acme", REFUND)).isEqualTo("ran");
        byte[] spent = meddled.lastIssued;
        meddled.after = _ -> spent;

        assertThat(invoke(sink, "acme", REFUND)).startsWith("EF-006");

        meddled.after = own -> own;
        Site.await(() -> invoke(sink, "acme", REFUND).equals("ran"));
    }

    @Test
    void theSinkReadsEpochsAndEvidenceForItself() {
        MeddledPed meddled = new MeddledPed(open(remote()));
        Egress sink = closing(egress(meddled));
        meddled.thenDo(() -> ped.revoke(Revocation.tenant("a")));
        assertThat(invoke(sink, "a", REFUND)).startsWith("EF-031");
        meddled.after = own -> own;

        for (String tampering : List.of("new.record := 0; return new", "return null")) {
            Postgres.ask(
                    url(),
                    "create or replace function tamper() returns trigger language plpgsql as 'begin " + tampering
                            + "; end';"
                            + "create or replace trigger tamper before insert on holdgate.evidence for each row execute function tamper()");
            assertThat(invoke(sink, "b", REFUND)).startsWith("EF-032");
        }
    }

    @Test
    void aPedWithAnotherKeyIsNotBelieved() {
        Egress sink = closing(egress(open(RemotePed.atSocket(
                socket,
                server.publicKey()
                        .replaceFirst(
                                ":.*", ":" + HexFormat.of().formatHex(new SigningKey(new byte[32]).publicKey()))))));

        assertThat(invoke(sink, "acme", REFUND)).startsWith("EF-003");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RemotePed.atSocket(socket, "hunter2"))
                .withMessageNotContaining("hunter2");
    }

    private KeyStore identity(String name) throws Exception {
        Path file = directory.resolve(name + ".p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-J-XX:TieredStopAtLevel=1",
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=" + name,
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        "secret",
                        "-keystore",
                        file.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        return KeyStore.getInstance(file.toFile(), "secret".toCharArray());
    }

    private static SSLContext tls(KeyStore own, KeyStore trusted) throws Exception {
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(own, "secret".toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    @Test
    void overTlsEachEndNeedsItsCertificateAndATimeoutDenies() throws Exception {
        KeyStore pedIdentity = identity("ped");
        KeyStore sinkIdentity = identity("sink");
        Cable cable = closing(new Cable(server.listen(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), tls(pedIdentity, sinkIdentity))));
        for (SSLContext wrong :
                List.of(tls(null, pedIdentity), tls(pedIdentity, pedIdentity), tls(sinkIdentity, sinkIdentity))) {
            assertThatThrownBy(() -> open(RemotePed.overTls("127.0.0.1", cable.port(), wrong, server.publicKey())))
                    .isInstanceOf(UncheckedIOException.class);
        }
        Egress sink = closing(egress(
                open(RemotePed.overTls("127.0.0.1", cable.port(), tls(sinkIdentity, pedIdentity), server.publicKey())
                        .timeout(Duration.ofSeconds(3)))));
        Site.await(() -> invoke(sink, "acme", REFUND).equals("ran"));

        cable.cut = true;
        assertThat(invoke(sink, "acme", REFUND)).startsWith("EF-060");

        cable.cut = false;
        Site.await(() -> invoke(sink, "other", REFUND).equals("ran"));
    }

    @Test
    void aPedThatHasGoneAllowsNothing() throws IOException {
        Egress sink = sink();

        server.close();

        assertThat(invoke(sink, "acme", REFUND)).startsWith("EF-060");
    }
}
