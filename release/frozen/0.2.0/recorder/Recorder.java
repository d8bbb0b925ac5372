package dev.holdgate.release;

import static dev.holdgate.release.Frozen.holdgate;

import dev.holdgate.Destination;
import dev.holdgate.Intent;
import dev.holdgate.fleet.PostgresFleet;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.ped.Revocation;
import dev.holdgate.ped.internal.budget.Uptime;
import dev.holdgate.ped.internal.disk.Disk;
import dev.holdgate.ped.internal.policy.watch.PolicyFile;
import dev.holdgate.ped.internal.state.DirectoryState;
import dev.holdgate.ped.internal.state.StateOptions;
import dev.holdgate.platform.Clock;
import dev.holdgate.platform.Platform;
import dev.holdgate.testkit.LocalPostgres;
import dev.holdgate.testkit.Site;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;

/**
 * Wrote {@code site} or {@code fleet}, on the class path of 0.2.0's tests. It started in a directory with the policy, server
 * and tools of 0.1.0's fixture of that name.
 */
class Recorder {
    static final Path POLICY = Path.of("policy.yaml");
    static final Path STATE = Path.of("state");
    static final long START_NANOS = System.nanoTime();
    static DirectoryState state;
    static int fillers;

    static void main(String[] args) throws Exception {
        if (args[0].equals("site")) {
            site();
        } else {
            fleet();
        }
    }

    static void expect(Object got, String wanted) {
        if (!got.toString().startsWith(wanted)) {
            throw new AssertionError("expected " + wanted + ", got " + got);
        }
    }

    static String run(String line) {
        return holdgate(line.split(" "));
    }

    static void edit(String from, String to) throws Exception {
        Path next = Files.writeString(Path.of("next"), Files.readString(POLICY).replace(from, to));
        Files.move(next, POLICY, StandardCopyOption.ATOMIC_MOVE);
    }

    static void history(EmbeddedPed ped, Host host) {
        for (String tenant : new String[] {"spent", "spent", "half", "zoe\u0308", "zoe\u0308"}) {
            expect(host.tensor(tenant), "released");
        }
        expect(host.text("It is ", "123-4", "5-6789"), "EF-012");
        expect(host.order("acme", "1042"), "released");
        expect(host.order("acme", "DE89 3704 0044 0532 0130 00"), "released");
        expect(host.order("zoe\u0308", "1042"), "released");
        expect(host.pay("first", 3000, "DE89 3704 0044 0532 0130 00"), "released");
        expect(host.pay("small", 100, "DE89 3704 0044 0532 0130 00"), "released");
        host.bank().answer(() -> 503);
        expect(host.pay("lost", 700, "NL91ABNA0417164300"), "in doubt");
        ped.revoke(Revocation.tenant("mu\u0308ller"), "ann", "Unpaid invoice");
        ped.revoke(Revocation.payee("GB29 NWBK 6016 1331 9268 19"), "ann", "");
        ped.revoke(Revocation.agent("rogue"), "ann", "");
        ped.revoke(Revocation.tenant("pardoned"), "ann", "");
        ped.lift(Revocation.tenant("pardoned"), "bob", "Paid");
    }

    /** Opens with small segments, at an hour two centuries ahead, so that no window ends before a test has opened the state. */
    static EmbeddedPed open(int hour, String boot, int segmentBytes) throws Exception {
        Uptime uptime = () -> new Uptime.Reading(
                boot, Duration.ofHours(hour).plusNanos(System.nanoTime() - START_NANOS).toMillis());
        Clock ahead = new Clock() {
            public long nanos() {
                return System.nanoTime();
            }

            public long wallMillis() {
                return Instant.parse("2227-01-01T12:00:00Z").toEpochMilli() + uptime.read().millis();
            }
        };
        Platform system = Platform.system();
        state = DirectoryState.open(
                STATE,
                new Platform(ahead, system.random(), system.scheduler()),
                Disk.system(),
                StateOptions.defaults().withSegmentBytes(segmentBytes).withUptime(uptime).withCheckpointBeside());
        var constructor = Class.forName("dev.holdgate.ped.internal.embedded.DirectoryPed").getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        PolicyFile file = new PolicyFile(POLICY);
        return (EmbeddedPed) constructor.newInstance(file, file.read(), state, null, system.clock());
    }

    static void awaitNewSegment(Host host) throws Exception {
        String last = lastSegment();
        while (lastSegment().equals(last)) {
            host.tensor("filler-" + fillers++);
            Thread.sleep(1000);
        }
    }

    static String lastSegment() {
        return List.of(STATE.resolve("log").toFile().list()).stream()
                .filter(name -> name.endsWith(".seg"))
                .max(String::compareTo)
                .orElseThrow();
    }

    static void seal(Host host) throws Exception {
        Intent intent = Intent.to("memory").tenant("acme");
        ChatModel provider = new ChatModel() {
            public ChatResponse doChat(ChatRequest request) {
                return ChatResponse.builder()
                        .aiMessage(AiMessage.builder()
                                .text("ok")
                                .thinking("Ask jo@example.org")
                                .attributes(Map.of("thinking_signature", "signed"))
                                .build())
                        .build();
            }
        };
        Commands.JSON.writeValue(
                Path.of("langchain4j.json").toFile(),
                dev.holdgate.langchain4j.Governed.by(host.egress(), intent)
                        .chat(provider)
                        .chat(UserMessage.from("Hello"))
                        .aiMessage()
                        .attributes());
        AssistantMessage answer = AssistantMessage.builder()
                .content("ok")
                .properties(Map.of("signature", "signed", "thoughtSignatures", List.of(new byte[] {1, 2})))
                .build();
        Commands.JSON.writeValue(
                Path.of("spring-ai.json").toFile(),
                dev.holdgate.springai.Governed.by(host.egress(), intent)
                        .chat(_ -> new org.springframework.ai.chat.model.ChatResponse(List.of(new Generation(answer))))
                        .call(new Prompt("Hello"))
                        .getResult()
                        .getOutput()
                        .getMetadata());
    }

    static void site() throws Exception {
        edit("name: tensors", "name: floats");
        edit("rules:\n", """
              memory: {type: caller}
            rules:
              - {name: answers, effect: allow, class: DATA_EXPORT, to: memory, content: [{detect: email, action: redact}]}
            """);
        try (Host host = new Host(open(0, "first-boot", 1024))) {
            awaitNewSegment(host);
        }
        run("log settings --state state --retention 1d");

        EmbeddedPed ped = open(48, "first-boot", 8192);
        try (Host host = new Host(ped)) {
            history(ped, host);
            seal(host);
            run("mcp pin --state state --server shop -- node server.js");
            Files.writeString(Path.of("api-key"), run("client add --state state --tenant acme --label tier=free"));
            awaitNewSegment(host);
            expect(state.compact(), "[]");
        }
        run("audit list --state state --cursor-file siem.cursor");
        run("backup --state state backup.zip");
        Files.move(STATE, Files.createTempDirectory("lost").resolve("state"));
        run("restore --state state backup.zip");
        Files.copy(STATE.resolve("restored"), Path.of("restored"));
        run("log settings --state state --retention 400d");

        // A stream and a review stay open through a change of policy and into a new segment.
        ped = open(61, "second-boot", 4096);
        Host host = new Host(ped);
        var stream = host.egress().stream(Intent.to("memory").into(Destination.buffer(ByteBuffer.allocate(64))));
        stream.write("It goes on ");
        expect(Host.describe(host.hold("reviewed", 1024)), "pending");
        edit("name: floats", "name: tensors");
        ped.reload();
        stream.write("and on and on ");
        awaitNewSegment(host);
        expect(host.tensor("spent"), "EF-012 tensors");
        expect(state.compact(), "[]");
        Files.writeString(POLICY, "  - {name: edit, effect: deny, tenant: edited}\n", StandardOpenOption.APPEND);
        Site.await(() -> Files.exists(STATE.resolve("policy-edit")));
        ped.checkpoint();
        Thread.sleep(3000);
        Runtime.getRuntime().halt(0);
    }

    static void fleet() throws Exception {
        Path programs = LocalPostgres.programs().orElseThrow();
        try (LocalPostgres postgres = new LocalPostgres(programs)) {
            EmbeddedPed node = EmbeddedPed.open(POLICY, Path.of("node"), PostgresFleet.at(postgres.url()));
            try (Host host = new Host(node)) {
                history(node, host);
                edit("name: tensors", "name: floats");
                node.reload();
            }
            run("mcp pin --fleet " + postgres.url() + " --server shop -- node server.js");
            String dump = programs + "/pg_dump -h 127.0.0.1 -U test --inserts --no-owner -n holdgate -f database.sql -p ";
            expect(new ProcessBuilder((dump + postgres.port() + " postgres").split(" ")).inheritIO().start().waitFor(), "0");
        }
    }
}
