package dev.holdgate.example.logits;

import dev.holdgate.Batch;
import dev.holdgate.Destination;
import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.Outcome;
import dev.holdgate.Release;
import dev.holdgate.Rows;
import dev.holdgate.StreamCutException;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/** Holds a batch of logits as one act for each tenant, and prints what the policy lets each of them have. Then it runs a {@link Chat}. */
public final class GpuLogits {
    private GpuLogits() {}

    /** Takes the backend and the state directory. The policy is in the directory {@code holdgate.home}. */
    public static void main(String[] args) {
        if (args.length != 2 || !List.of("cuda", "emulated").contains(args[0])) {
            System.err.println("usage: run cuda|emulated STATE_DIR");
            System.exit(2);
        }
        try {
            run(
                    args[0].equals("cuda"),
                    Path.of(System.getProperty("holdgate.home", "."), "policy.yaml"),
                    Path.of(args[1]));
        } catch (IllegalArgumentException | IllegalStateException | UncheckedIOException | StreamCutException e) {
            System.err.println("gpu-logits: " + e.getMessage());
            System.exit(1);
        }
    }

    private static void run(boolean cuda, Path policy, Path state) throws StreamCutException {
        ByteBuffer acme = ByteBuffer.allocate(1024);
        ByteBuffer globex = ByteBuffer.allocate(1024);
        try (Egress egress = Egress.builder()
                        .backend(cuda ? Backends.cuda(0) : Backends.emulated())
                        .ped(EmbeddedPed.open(policy, state))
                        .destination("acme", Destination.buffer(acme))
                        .destination("globex", Destination.buffer(globex))
                        .build();
                Model model = cuda ? new JCudaModel() : new JavaModel()) {
            Batch batch = egress.hold(
                    model.forward(),
                    List.of(
                            Rows.at(0, Intent.to("acme").tenant("acme")),
                            Rows.at(1, Intent.to("globex").tenant("globex"))));
            batch.sourceReusable().join(); // The model may now write its next batch.
            IO.println("custody: " + batch.acts().getFirst().custody());

            List<Release> releases = batch.release();
            print("acme", releases.get(0).join(), acme);
            print("globex", releases.get(1).join(), globex);

            Chat.generate(egress, model);
        }
    }

    private static void print(String tenant, Outcome outcome, ByteBuffer received) {
        IO.println(tenant + " received " + received.position() + " bytes");
        if (!(outcome instanceof Outcome.Released released)) {
            IO.println("  " + (outcome instanceof Outcome.Denied denied ? denied.outward() : "not released"));
            return;
        }
        // The top k arrive as two parts: their F32 values, and then their I32 indices.
        int values = (int) released.parts().get(0).offset();
        int indices = (int) released.parts().get(1).offset();
        for (int at = 0; at < indices - values; at += Float.BYTES) {
            IO.println("  token " + received.getInt(indices + at) + ": " + received.getFloat(values + at));
        }
    }
}
