package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.cli.terminal.Terminal;
import dev.holdgate.ped.EmbeddedPed;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Runs the usual commands once, so that the JVM can record what they load in an AOT cache. {@code release/build} runs it, with
 * an empty directory and the quick start's tensors as its arguments.
 */
final class TrainingRun {
    private static final String POLICY = """
            version: 1
            destinations:
              partner: {type: directory, path: out}
              client: {type: caller}
            rules:
              - name: tensors
                effect: allow
                class: ACCELERATOR_EGRESS
                to: partner
                purpose: search
                dtype: F32
                when: act.bytes <= 1048576 && act.tenant.startsWith("a")
                precision: {mantissa_bits: 7}
                budget: {bytes: 1MiB, per: tenant, window: 1h}
              - name: text
                effect: allow
                class: DATA_EXPORT
                to: [partner, client]
                content:
                  - {detect: [email, phone, card, secrets], action: redact}
                  - {name: order, pattern: 'ORD-\\d+', action: redact}
            """;

    private final Path directory;

    private TrainingRun(Path directory) {
        this.directory = directory;
    }

    static void main(String[] args) throws IOException {
        Main.prepareJvm();
        VectorModule.load();
        new TrainingRun(Path.of(args[0])).train(Files.readAllBytes(Path.of(args[1])));
    }

    private void train(byte[] tensors) throws IOException {
        Files.write(directory.resolve("sample"), tensors);
        Path policy = Files.writeString(directory.resolve("policy.yaml"), POLICY);
        String act = " --policy ./policy.yaml --state ./state --to partner --purpose search --tenant acme";
        run(0, "--version");
        run(0, "--help");
        run(0, "help serve");
        run(2, "status --no-such-option");
        run(0, "policy init ./starter.yaml");
        run(0, "policy check ./starter.yaml");
        run(0, "policy test ./starter.yaml");
        run(3, "release ./sample" + act);
        run(0, "release ./sample --tensor rounded --json" + act);
        run(0, "stream" + act);
        run(0, "client add --tenant acme --state ./state");
        run(0, "revoke --tenant acme --state ./state");
        try (EmbeddedPed _ = EmbeddedPed.open(policy, directory.resolve("state"))) {
            for (String command : new String[] {
                "status", "status --json", "revoke --tenant acme --lift", "policy reload", "review list", "keys show"
            }) {
                run(0, command + " --state ./state");
            }
        }
        for (String command : new String[] {"status", "audit verify", "audit list", "audit list --json"}) {
            run(0, command + " --state ./state");
        }
    }

    /** A word that starts with {@code ./} is a path in the directory. */
    private void run(int expected, String line) {
        String[] args = Stream.of(line.split(" "))
                .map(word -> word.startsWith("./") ? directory.resolve(word).toString() : word)
                .toArray(String[]::new);
        var in = new ByteArrayInputStream("Write to ann@example.com about ORD-1.\n".getBytes(UTF_8));
        var printed = new ByteArrayOutputStream();
        int status = Main.run(new Terminal(in, printed, printed, false), args);
        if (status != expected) {
            throw new IllegalStateException("'" + line + "' exited with " + status + ": " + printed.toString(UTF_8));
        }
    }
}
