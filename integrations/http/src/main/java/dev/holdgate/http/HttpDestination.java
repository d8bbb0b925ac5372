package dev.holdgate.http;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.http.spi.CanonicalRequest;
import dev.holdgate.http.spi.RequestCall;
import dev.holdgate.http.spi.RequestSender;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.Gate;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/**
 * Sends requests as {@code DATA_EXPORT} acts that bind the method, the canonical URL, the headers and the body. What is
 * sent is what was approved, once, and no redirect is followed. Any thread may call.
 *
 * <p>It denies a URL with a user name, or with {@code ..} beside an escaped slash or a semicolon; query parameters that
 * differ only in case or are separated by a semicolon; {@code _method} and headers that override the method or the URL;
 * {@code Content-Encoding}; character sets other than UTF-8; and headers that differ only in {@code _} and {@code -}.
 * The policy sees {@code Authorization}, {@code Proxy-Authorization}, {@code Cookie}, {@code Api-Key} and
 * {@code X-Api-Key} as hashes. A budget of bytes counts all of {@code args}, and whatever they shorten.
 *
 * <p>A JSON body is sent byte for byte if a header is a digest or a signature, as told by words in its name such as
 * {@code digest}, {@code checksum}, {@code signature}, {@code sig} or {@code hmac}. Such a request is denied if a
 * number has more digits than a double holds, or if it is signed and its method or URL is not in canonical form.
 *
 * <p>If there is no connection, the act is denied with EF-080. A {@code GET} or {@code HEAD} is in doubt instead, since
 * the JDK repeats those by itself.
 */
public final class HttpDestination {
    private final RequestSender sender;

    private HttpDestination(RequestSender sender) {
        this.sender = sender;
    }

    /**
     * Sends through a client, which stays the caller's to close.
     *
     * @throws IllegalArgumentException if the client would add to a request or repeat it: it follows redirects, or has
     *     a cookie handler or an authenticator
     */
    public static HttpDestination of(Egress egress, HttpClient client) {
        return new HttpDestination(new RequestSender(Gate.of(egress), client));
    }

    /**
     * Sends a request and returns the response, whatever its status. It waits for any review.
     *
     * @throws NotReleasedException if the act is denied, in which case nothing was sent, or if the response is lost,
     *     which leaves it in doubt; a {@link dev.holdgate.ResultWithheldException} if content rules keep the response back
     */
    public HttpResponse<byte[]> send(HttpRequest request, Intent intent) {
        Call outline = RequestSender.outline(ConsequenceClass.DATA_EXPORT, request);
        return sender.send(outline, () -> RequestCall.plain(CanonicalRequest.of(request)), intent);
    }
}
