import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;

void main() throws Exception {
EmbeddedPed ped = EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state"));
try (Egress egress = Egress.builder().backend(Backends.cpu()).ped(ped).build()) {
    Path next = Path.of("next.yaml");
    Files.writeString(next, Files.readString(Path.of("policy.yaml")).replace("[search]", "[search, ads]"));

    ped.startShadow(next);
    egress.hold(Tensor.of(new float[] {1, 2}), Intent.to("partner").purpose("ads")).release().join();
    ShadowReport report = ped.stopShadow().orElseThrow();

    Files.move(next, Path.of("policy.yaml"), StandardCopyOption.ATOMIC_MOVE);
    long epoch = ped.reload();    // at once; throws PolicyException if the file is bad
    IO.println(report.disagreed() + " of " + report.compared() + " disagreed; now in epoch " + epoch);
}
}
