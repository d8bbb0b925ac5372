package dev.holdgate.http.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdgate.Refusal;
import dev.holdgate.format.Utf8Text;
import dev.holdgate.format.json.Json;
import dev.holdgate.spi.ResultScreen;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLSession;

/** A response whose headers and body have passed content rules. It keeps nothing that leads to the original. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record ScreenedResponse(
        int statusCode,
        HttpRequest request,
        HttpHeaders headers,
        byte[] body,
        Optional<SSLSession> sslSession,
        URI uri,
        HttpClient.Version version)
        implements HttpResponse<byte[]> {
    private static final String LENGTH = "content-length";

    static HttpResponse<byte[]> of(HttpResponse<byte[]> raw, ResultScreen screen) throws Refusal {
        String text = Utf8Text.ifText(raw.body())
                .orElseThrow(() -> screen.unreadable("a response that is binary, compressed or not UTF-8"));
        String bare = Utf8Text.withoutByteOrderMark(text);
        byte[] body = (text.substring(0, text.length() - bare.length()) + screen.text(bare)).getBytes(UTF_8);
        Map<String, List<String>> headers = new HashMap<>();
        for (Map.Entry<String, List<String>> header : raw.headers().map().entrySet()) {
            List<String> values = new ArrayList<>();
            for (String value : header.getValue()) {
                if (!header.getKey().equalsIgnoreCase(LENGTH)) {
                    // Some secrets are known only by the name before them.
                    String shown =
                            screen.json(Json.of(Map.of(header.getKey(), value)).text());
                    // No name can hold a mark, so a header whose name has a match is left out.
                    if (((Map<?, ?>) requireNonNull(Json.parse(shown).value())).get(header.getKey())
                            instanceof String kept) {
                        values.add(kept);
                    }
                } else {
                    values.add(text.isEmpty() ? value : String.valueOf(body.length));
                }
            }
            if (!values.isEmpty()) {
                headers.put(header.getKey(), values);
            }
        }
        return new ScreenedResponse(
                raw.statusCode(),
                raw.request(),
                HttpHeaders.of(headers, (_, _) -> true),
                body,
                raw.sslSession(),
                raw.uri(),
                raw.version());
    }

    @Override
    public Optional<HttpResponse<byte[]>> previousResponse() {
        return Optional.empty();
    }

    @Override
    public String toString() {
        return "HttpResponse[" + statusCode + "]";
    }
}
