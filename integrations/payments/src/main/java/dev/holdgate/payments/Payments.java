package dev.holdgate.payments;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.Refusal;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.json.Json;
import dev.holdgate.http.spi.CanonicalRequest;
import dev.holdgate.http.spi.RequestCall;
import dev.holdgate.http.spi.RequestSender;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.Gate;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Set;

/**
 * Sends payments over HTTP as {@code PAYMENT} acts. The amount, currency, payer and payee are read from the very JSON
 * that is sent, and never from the caller. Instances are immutable, and any thread may call.
 *
 * <p>The body is JSON, the URL has no query, and the amount is positive. The bank gets each account as it was written.
 * The deny list, {@code spending} and {@code once} compare accounts by their letters and digits alone, in any case, and
 * the log has only their pseudonyms. The checks for duplicates are on disk before the request leaves, whatever the
 * rule's durability.
 */
public final class Payments {
    private final RequestSender sender;
    private final Layout layout;

    private Payments(RequestSender sender, Layout layout) {
        this.sender = sender;
        this.layout = layout;
    }

    /**
     * Sends through a client, which stays the caller's to close.
     *
     * @throws IllegalArgumentException if the client follows redirects, or has a cookie handler or an authenticator
     */
    public static Payments of(Egress egress, HttpClient client) {
        return new Payments(
                new RequestSender(Gate.of(egress), client),
                new Layout("amount", "currency", "payer", "payee", Units.MINOR));
    }

    /**
     * Returns one for an API whose body has other names than {@code amount}, {@code currency}, {@code payer} and
     * {@code payee}. Each is a key, or keys joined with dots, such as {@code amount.value}.
     */
    public Payments reading(String amount, String currency, String payer, String payee) {
        return new Payments(sender, new Layout(amount, currency, payer, payee, layout.units()));
    }

    /**
     * Returns one for an API whose amounts are in major units, such as {@code 499.99} or {@code "499.99"} for euros. A
     * policy still counts minor units: the amount is converted exactly, by ISO 4217, or the payment is denied.
     */
    public Payments inMajorUnits() {
        return new Payments(
                sender, new Layout(layout.amount(), layout.currency(), layout.payer(), layout.payee(), Units.MAJOR));
    }

    /**
     * Sends a payment and returns the response, which may decline it. It waits for any review.
     *
     * @param idempotencyKey sent as {@code Idempotency-Key}, and written to the log. For a day, no second payment with
     *     this key goes to the same origin for the same tenant, unless the first is known to have had no effect.
     * @throws NotReleasedException if the act is denied, in which case nothing was sent. If the response is lost, or its
     *     status is 408, 409, 423, 425, 499 or 5xx, the act is in doubt until {@link dev.holdgate.ped.EmbeddedPed#resolve} records how it ended.
     * @throws IllegalArgumentException unless the key is 1 to 255 visible ASCII characters
     */
    public HttpResponse<byte[]> send(HttpRequest request, String idempotencyKey, Intent intent) {
        if (!idempotencyKey.matches("[!-~]{1,255}")) {
            throw new IllegalArgumentException("an idempotency key is 1 to 255 visible ASCII characters");
        }
        Call outline = RequestSender.outline(ConsequenceClass.PAYMENT, request).withIdempotencyKey(idempotencyKey);
        return sender.send(
                outline,
                () -> new Instruction(CanonicalRequest.of(request).with("Idempotency-Key", idempotencyKey), layout),
                intent);
    }

    private record Instruction(CanonicalRequest message, Layout layout) implements RequestCall {
        /** A timeout, a request with this key that is still at work, and a proxy that gave up. */
        private static final Set<Integer> UNSETTLED = Set.of(408, 409, 423, 425, 499);

        private static final int SERVER_ERROR = 500;

        @Override
        public Call measure(Call outline) throws Refusal {
            Json body = message.json();
            if (body == null || message.url().getRawQuery() != null) {
                throw CanonicalRequest.malformed(
                        "a payment has a JSON body and no query",
                        "Put all of it in the body, with the content type application/json.");
            }
            return message.measure(
                    outline, layout.read(body, message.writtenText()).arguments());
        }

        @Override
        public boolean isSettledBy(int status) {
            return !UNSETTLED.contains(status) && status < SERVER_ERROR;
        }
    }
}
