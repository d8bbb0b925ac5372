package dev.holdgate.cli.tensorfile;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdgate.cli.Main;
import dev.holdgate.testkit.Jvm;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyTensorsTest {
    /** With a million the heap is 256 MiB. */
    private static final int TENSORS = Integer.getInteger("holdgate.tensors", 150_000);

    @TempDir
    private Path directory;

    private Path file(int tensors) throws IOException {
        StringBuilder header = new StringBuilder("{");
        for (int i = 0; i < tensors; i++) {
            header.append(i == 0 ? "\"" : ",\"")
                    .append("model.layers.")
                    .append(i)
                    .append(".mlp.weight\":");
            header.append("{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[");
            header.append(i).append(',').append(i + 1).append("]}");
        }
        byte[] json = header.append('}').toString().getBytes(UTF_8);
        ByteBuffer bytes =
                ByteBuffer.allocate(Long.BYTES + json.length + tensors).order(LITTLE_ENDIAN);
        return Files.write(
                directory.resolve("many.safetensors"),
                bytes.putLong(json.length).put(json).array());
    }

    @Test
    void aFileOfManyTensorsIsReleasedFromInASmallHeap() throws Exception {
        Path policy = Files.writeString(directory.resolve("policy.yaml"), """
                version: 1
                destinations: {partner: {type: directory, path: out}}
                rules: {name: all, effect: allow, class: ACCELERATOR_EGRESS, to: partner, purpose: search}
                """);
        String last = "model.layers." + (TENSORS - 1) + ".mlp.weight";
        ProcessBuilder release = Jvm.running(
                        Main.class,
                        "release",
                        file(TENSORS),
                        "--policy=" + policy,
                        "--state=" + directory.resolve("state"),
                        "--to=partner",
                        "--purpose=search",
                        "--tensor=" + last)
                .redirectErrorStream(true);
        release.command().add(1, "-Xmx" + 256L * TENSORS / 1_000_000 + "m");

        Process process = release.start();

        assertThat(new String(process.getInputStream().readAllBytes(), UTF_8)).contains("released  " + last);
        assertThat(process.waitFor()).isZero();
    }

    @Test
    void aListThatTheHeapHasNoRoomForIsRefusedByItsLimit() throws IOException {
        Path file = file(10_000);

        assertThatThrownBy(() -> TensorFile.open(file, new HeapRoom(1 << 20)))
                .isInstanceOf(BadFileException.class)
                .hasMessageContainingAll("too many tensors for a heap of 1 MiB", "-Xmx");
    }
}
