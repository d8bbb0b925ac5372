package dev.holdgate.cli.tensorfile;

import static dev.holdgate.cli.tensorfile.TestFiles.noise;
import static dev.holdgate.cli.tensorfile.TestFiles.safetensors;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a file has besides its tensors is named, and never quoted. */
class DroppedTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        {"format":"pt"} | `` | __metadata__
        "a note" | `` | __metadata__
        {} | "scale":2, | the members that safetensors does not define
        {} | `` | ``
        null | `` | ``
        """)
    void inAFileOrInAShard(String metadata, String member, String dropped, @TempDir Path directory) throws IOException {
        String header = "{\"__metadata__\":%s,\"a\":{%s\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0,1]}}"
                .formatted(metadata, member);
        Path shard = Files.write(directory.resolve("a.safetensors"), safetensors(header, noise(1)));
        Path index = Files.writeString(directory.resolve("index.json"), "{\"weight_map\":{\"a\":\"a.safetensors\"}}");

        try (TensorFile alone = TensorFile.open(shard);
                TensorFile indexed = TensorFile.open(index)) {
            assertThat(String.join(",", alone.dropped())).isEqualTo(dropped);
            assertThat(indexed.dropped()).isEqualTo(alone.dropped());
        }
    }
}
