package dev.holdgate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VocabularyTest {
    private static final String BYTE_LEVEL = """
            {"model": {"type": "BPE", "vocab": {"a": 0, "Ġb": 1, "ĊÃ": 2, "©": 3, "<end>": 4}},
             "decoder": {"type": "ByteLevel"},
             "added_tokens": [{"id": 4, "content": "<end>", "special": true}, {"id": 6, "content": "two words", "special": false},
                              {"id": 262144, "content": "<image>", "special": true}]}
            """;

    @TempDir
    Path directory;

    private Vocabulary load(String tokenizer) throws IOException {
        return Vocabulary.load(Files.writeString(directory.resolve("tokenizer.json"), tokenizer));
    }

    @Test
    void readsAByteLevelTokenizerAndItsStopTokens() throws IOException {
        Files.writeString(directory.resolve("config.json"), "{\"eos_token_id\": 0}");
        Files.writeString(directory.resolve("generation_config.json"), "\uFEFF{\"eos_token_id\": [4, 3]}\r\n");
        Vocabulary vocabulary = load(BYTE_LEVEL);

        assertThat(Vocabulary.load(directory).size()).isEqualTo(7);
        assertThat(vocabulary.bytes(1)).asString().isEqualTo(" b");
        assertThat(vocabulary.bytes(2)).containsExactly('\n', 0xc3);
        assertThat(vocabulary.bytes(3)).containsExactly(0xa9);
        assertThat(vocabulary.bytes(5)).isEmpty();
        assertThat(vocabulary.bytes(6)).asString().isEqualTo("two words");
        assertThat(IntStream.range(0, 7).filter(vocabulary::isSpecial)).containsExactly(4);
        assertThat(IntStream.range(0, 7).filter(vocabulary::isStop)).containsExactly(3, 4);
    }

    @Test
    void readsSentencePiecesWithByteFallback() throws IOException {
        Vocabulary vocabulary = load("""
                {"model": {"type": "Unigram", "vocab": [["▁é", -1.5], ["<0x0A>", 0]]},
                 "decoder": {"type": "Sequence", "decoders": [
                   {"type": "Replace", "pattern": {"String": "▁"}, "content": " "},
                   {"type": "ByteFallback"}, {"type": "Fuse"}, {"type": "Strip", "content": " ", "start": 1, "stop": 0}]}}
                """);

        assertThat(vocabulary.bytes(0)).asString(UTF_8).isEqualTo(" é");
        assertThat(vocabulary.bytes(1)).containsExactly('\n');
    }

    @Test
    void aFileThatCannotBeReadRightlyIsRefusedByItsCause() {
        Map.of(
                        "",
                        "no model.vocab",
                        "{\"model\": [",
                        "is not JSON",
                        "[".repeat(5000),
                        "is not JSON",
                        BYTE_LEVEL.replace("ByteLevel", "WordPiece"),
                        "its decoder is WordPiece",
                        BYTE_LEVEL.replace("\"a\": 0", "\"a\": 262144"),
                        "below 262144")
                .forEach((file, cause) -> assertThatThrownBy(() -> load(file))
                        .isInstanceOf(IOException.class)
                        .hasMessageContainingAll("tokenizer.json", cause));
    }

    @Test
    void aScoreWithNoTokenIsRefused(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("tokenizer.json"), "{\"model\": {\"vocab\": [[-2.5]]}}");

        assertThatThrownBy(() -> Vocabulary.load(file))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("not plain text");
    }
}
