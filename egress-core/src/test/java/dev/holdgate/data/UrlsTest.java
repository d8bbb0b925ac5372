package dev.holdgate.data;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlsTest {
    @ParameterizedTest
    @CsvSource({"/%32e, /2e", "/a/%%32e%2%65/b, /a/%%32e%2%65/b", "/%c%32%32, /%c%322", "/%%7e%c3%a9, /%~%C3%A9"})
    void decodingMakesNoNewEscape(String path, String canonical) {
        assertThat(Canonical.url("https://host" + path)).isEqualTo("https://host" + canonical);
        assertThat(Canonical.url("https://host" + canonical)).isEqualTo("https://host" + canonical);
    }

    @Test
    void aHostLosesOnlyTheDotAtItsVeryEnd() {
        assertThat(Canonical.origin("https://host.")).isEqualTo("https://host");
        assertThat(Canonical.origin("https://host.\r")).isEqualTo("https://host.\r");
    }
}
