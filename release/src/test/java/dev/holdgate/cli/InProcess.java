package dev.holdgate.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdgate.cli.terminal.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import picocli.CommandLine;

/** A finished run of the command in this JVM. */
public record InProcess(int status, String out, String err) {
    public static InProcess run(String input, String... arguments) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int status =
                Main.run(new Terminal(new ByteArrayInputStream(input.getBytes(UTF_8)), out, err, false), arguments);
        return new InProcess(status, out.toString(UTF_8), err.toString(UTF_8));
    }

    public static CommandLine commands() {
        return HoldgateCommand.all(
                new Terminal(OutputStream.nullOutputStream(), OutputStream.nullOutputStream(), false));
    }
}
