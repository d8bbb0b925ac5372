import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import dev.holdgate.fleet.*;

String url;

void main() throws Exception {
Ped ped = EmbeddedPed.open(Path.of("policy.yaml"), Path.of("state"), PostgresFleet.at(url));
}
