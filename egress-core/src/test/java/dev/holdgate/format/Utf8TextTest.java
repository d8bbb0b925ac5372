package dev.holdgate.format;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Utf8TextTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "tromsø", "🔎\uFEFF"})
    void onlyAFileLosesItsFirstByteOrderMark(String text) throws IOException {
        for (String saved : List.of(text, "\uFEFF" + text)) {
            byte[] bytes = saved.getBytes(UTF_8);

            assertThat(Utf8Text.decode(ByteBuffer.wrap(bytes))).isEqualTo(saved);
            assertThat(Utf8Text.ofFile(bytes, "keys")).isEqualTo(text);
            assertThat(Utf8Text.reader(new ByteArrayInputStream(bytes)).readAllAsString())
                    .isEqualTo(text);
        }
    }

    @Test
    void nothingIsGuessedOrReplaced() {
        for (byte[] bytes : List.of("text".getBytes(UTF_16), new byte[] {'a', (byte) 0xC3})) {
            assertThatIOException()
                    .isThrownBy(() -> Utf8Text.ofFile(bytes, "keys"))
                    .withMessageContainingAll("keys", "UTF-8");
            assertThatThrownBy(() ->
                            Utf8Text.reader(new ByteArrayInputStream(bytes)).readAllAsString())
                    .isInstanceOf(CharacterCodingException.class);
        }
    }
}
