import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
try (Egress egress = Egress.builder()
                .backend(Backends.cpu())
                .ped(EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state")))
                .build();
        TextStream stream = egress.stream(Intent.to("terminal").purpose("chat"))) {
    for (String token : List.of("Write to ", "jo@exa", "mple.org", " today.\n")) {
        stream.write(token);
    }
    stream.finish();    // Write to [REDACTED] today.
}
}
