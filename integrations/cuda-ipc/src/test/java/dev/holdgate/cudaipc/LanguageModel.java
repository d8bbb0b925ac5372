package dev.holdgate.cudaipc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdgate.DType;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;

/** Talks to {@code language_model.py}, which runs a transformers model in PyTorch and writes its logits to a slot. */
final class LanguageModel implements AutoCloseable {
    private final Process process;
    private final String device;

    /** What PyTorch says of an output. The bytes are what it would release itself. */
    @SuppressWarnings("ArrayRecordComponent")
    record Logits(DType dtype, long[] shape, byte[] all, byte[] topValues, byte[] topIndices) {}

    /** Takes a model's folder, or {@code seeded} for a GPT-2 that needs no files. */
    LanguageModel(String name, String device, ExportedSlot slot) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                        Python.interpreter().toString(),
                        Python.PROJECT.resolve("tests/language_model.py").toString(),
                        name,
                        device)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(Python.environment());
        this.process = builder.start();
        this.device = ask(slot.handleBase64());
    }

    /** Returns where the model is, which is the CPU if it was asked for a GPU that this PyTorch cannot use. */
    String device() {
        return device;
    }

    /** Returns once the logits that follow a batch of two prompts are in the slot. */
    Logits infer(String prompt) throws IOException {
        String[] reply = ask(prompt).split(" ");
        Base64.Decoder base64 = Base64.getDecoder();
        return new Logits(
                DType.valueOf(reply[0]),
                Arrays.stream(reply).skip(4).mapToLong(Long::parseLong).toArray(),
                base64.decode(reply[1]),
                base64.decode(reply[2]),
                base64.decode(reply[3]));
    }

    private String ask(String line) throws IOException {
        process.outputWriter(UTF_8).append(line).append('\n').flush();
        return requireNonNull(process.inputReader(UTF_8).readLine(), "Python has ended: see its standard error");
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        assertThat(process.onExit().join().exitValue()).as("Python's status").isZero();
    }
}
