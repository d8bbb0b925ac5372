package dev.holdgate.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.ValueLayout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class Utf8BufferTest {
    @ParameterizedTest
    @ValueSource(strings = {"a", "€", "😀"})
    void itIsTheTextAsItsBuffersGrowAndAreUsedAgain(String character) {
        Utf8Buffer chunk = new Utf8Buffer();
        for (int step = -200; step <= 200; step++) {
            String text = character.repeat(201 - Math.abs(step));
            chunk.set(new StringBuilder(text));
            assertThat(chunk.segment().toArray(ValueLayout.JAVA_BYTE)).isEqualTo(text.getBytes(UTF_8));
        }
    }
}
