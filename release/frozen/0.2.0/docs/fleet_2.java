import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import dev.holdgate.fleet.*;

String url;

void main() throws Exception {
Ped ped = RemotePed.atSocket(Path.of("/run/holdgate/ped"), Files.readString(Path.of("authority.pub")))
        .open(Path.of("sink"), PostgresFleet.at(url));                // or RemotePed.overTls(...)
Egress egress = Egress.builder().backend(Backends.cpu()).ped(ped).build();
}
