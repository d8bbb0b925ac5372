package dev.holdgate.cli;

import dev.holdgate.Code;
import dev.holdgate.Outcome.Denied;
import dev.holdgate.Outcome.Released;
import dev.holdgate.StreamCutException;
import dev.holdgate.cli.terminal.JsonLine;
import dev.holdgate.cli.terminal.Printer;
import dev.holdgate.cli.terminal.Text;
import dev.holdgate.format.pattern.Screen;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Says how a stream ended, and gives the exit status for that. */
record StreamReport(Printer printer, String act, boolean json) {
    /** Text that went whole to standard output speaks for itself. */
    ExitStatus released(Released released, @Nullable Path receipt) {
        if (!json) {
            released.path().ifPresent(path -> printer.line("released -> " + path));
            return ExitStatus.OK;
        }
        JsonLine line = start("released");
        released.path().ifPresent(path -> line.put("path", path.toString()));
        line.put("digest", released.digest()).put("digest_key", released.digestKey());
        printer.line(receipt == null ? line : line.put("receipt", receipt.toString()));
        return printer.isBroken() ? ExitStatus.FAULT : ExitStatus.OK;
    }

    ExitStatus cut(StreamCutException cut) {
        Denied why = cut.denial();
        // The exception's message is for clients, and whoever runs the command is the host.
        print(cut, Failure.reason(cut).replace(why.outward(), why.toString()), why.reason(), why.remedy());
        if (cut.isInDoubt() || why.code() == Code.FAIL_CLOSED) {
            return ExitStatus.FAULT;
        }
        return why.reason().equals(Screen.MALFORMED.reason()) ? ExitStatus.BAD_INPUT : ExitStatus.REFUSED;
    }

    /** The stream does not know how its input failed, so that failure is given as the reason. */
    ExitStatus cut(StreamCutException cut, Failure input) {
        String reason = Failure.reason(input);
        print(
                cut,
                "cut short after " + Text.count(cut.releasedBytes(), "byte") + ": " + reason,
                reason,
                "Mend that, and run it again.");
        return cut.isInDoubt() ? ExitStatus.FAULT : input.status();
    }

    private void print(StreamCutException cut, String message, String reason, String remedy) {
        if (json) {
            JsonLine line = start(cut.isInDoubt() ? "in_doubt" : cut.releasedBytes() > 0 ? "cut_short" : "denied")
                    .put("bytes", cut.releasedBytes())
                    .put("code", cut.denial().code().id())
                    .put("rule", cut.denial().rule())
                    .put("reason", reason)
                    .put("remedy", remedy);
            cut.digestKey().ifPresent(key -> line.put("digest_key", key));
            printer.line(line);
        } else {
            printer.line("holdgate: " + message);
        }
    }

    private JsonLine start(String outcome) {
        return new JsonLine().put("outcome", outcome).put("custody", "host").put("act", act);
    }
}
