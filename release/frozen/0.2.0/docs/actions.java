import static dev.holdgate.DType.*;
import dev.holdgate.*;
import dev.holdgate.ped.*;
import dev.holdgate.region.*;
import dev.holdgate.shell.*;

Egress egress;

void main() throws Exception {
ProcessBuilder command = new ProcessBuilder("/usr/bin/ls", "-l").directory(new File("/srv/work"));
command.environment().clear();
Process process = Launcher.of(egress).start(command, Intent.to("host").agent("coder"));
}
