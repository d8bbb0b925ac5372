import dev.holdgate.*;
import dev.holdgate.cudaipc.*;
import dev.holdgate.ped.EmbeddedPed;
import dev.holdgate.region.Backends;

void main() throws Exception {
    Intent intent = Intent.to("partner").tenant("acme");
    try (Egress egress = Egress.builder()
                    .backend(Backends.cuda(0))
                    .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
                    .build();
            Exporter exporter = Exporter.open(egress, 0, 1, 2 << 20)) {    // GPU 0; at most 1 slot, in 2 MiB
        Export export = exporter.export(2 << 20, intent);
        if (!(export instanceof ExportedSlot slot && slot.reserve(intent) instanceof Landing landing)) {
            throw new IllegalStateException("no slot to write to: " + export);
        }
        Process python = new ProcessBuilder("python3", "producer.py")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (PrintWriter requests = new PrintWriter(python.outputWriter(), true)) {
            requests.println(slot.handleBase64());
            requests.println("3 1 4 1 5 9 2 6");
            String[] reply = python.inputReader().readLine().split(" ");    // F32 8 384
            long[] shape = Arrays.stream(reply).skip(1).mapToLong(Long::parseLong).toArray();

            Tensor output = Tensor.onDevice(landing.address(), DType.valueOf(reply[0]), shape).after(Producer.FINISHED);
            IO.println(landing.hold(output).release().join() instanceof Outcome.Released);
        } finally {
            python.waitFor();    // it closes the handle when its input ends
        }
    }
}
