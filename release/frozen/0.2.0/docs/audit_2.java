import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import dev.holdgate.ped.audit.*;

void main() throws Exception {
try (EvidenceReader reader = EvidenceReader.open(Path.of("state"))) {    // or open(state, cursor)
    Optional<EvidenceEvent> event;
    while ((event = reader.poll(Duration.ofSeconds(1))).isPresent()) {
        IO.println(event.get().json());
    }
}
}
