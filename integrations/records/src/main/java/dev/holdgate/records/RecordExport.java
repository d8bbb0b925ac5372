package dev.holdgate.records;

import dev.holdgate.Egress;
import dev.holdgate.Intent;
import dev.holdgate.NotReleasedException;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.format.json.Json;
import dev.holdgate.http.spi.CanonicalRequest;
import dev.holdgate.http.spi.RequestSender;
import dev.holdgate.spi.Call;
import dev.holdgate.spi.Gate;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;

/**
 * Sends JSON records over HTTP as {@code DATA_EXPORT} acts, each field in the form that the policy's {@code fields} sets
 * for it. A field that is not listed does not leave. Any thread may call.
 *
 * <p>A rule with {@code fields} allows nothing but such exports. Null stays null, and a value of the wrong type denies
 * the export. So does a digest or a signature in the request, since Holdgate makes the body. If several rules apply
 * they must agree on a field's form, except that {@code keep} gives way to any other, the shorter {@code last} holds,
 * and so does the largest {@code min_group}. Where {@code disclosures} names a subject, a group counts different
 * subjects, and not records. A policy's test case gives the subjects in {@code args.subjects}, as a list for each
 * subject field.
 *
 * <p>A dropped value is searched for unless it is one letter, one or two digits, or a common word such as "open" or
 * "yes". A coarsened value needs five or more letters and digits, or must be a number off its grid. An unlisted value
 * needs five or more characters, with a digit or an at sign. One record's value is found in any other, except for a
 * dropped number of up to four digits and an unlisted one of up to eight. The search ignores case and punctuation,
 * undoes percent escapes, JSON escapes and Base64, and finds a coordinate that is cut to five digits or more.
 */
public final class RecordExport {
    private final RequestSender sender;

    private RecordExport(RequestSender sender) {
        this.sender = sender;
    }

    /**
     * Sends through a client, which stays the caller's to close.
     *
     * @throws IllegalArgumentException if the client follows redirects, or has a cookie handler or an authenticator
     */
    public static RecordExport of(Egress egress, HttpClient client) {
        return new RecordExport(new RequestSender(Gate.of(egress), client));
    }

    /**
     * Coarsens records, sends them as one JSON array, and returns the response. It waits for any review.
     *
     * @param request the method, URL and headers, with no body
     * @param records the exact records: a JSON array of objects, or one object
     * @throws NotReleasedException if the act is denied, as when an exact value turns up in a field that is kept, in
     *     the URL or in a header; or if the response is lost, which leaves it in doubt
     */
    public HttpResponse<byte[]> send(HttpRequest request, String records, Intent intent) {
        Call outline = RequestSender.outline(ConsequenceClass.DATA_EXPORT, request);
        return sender.send(
                outline,
                () -> {
                    CanonicalRequest head = CanonicalRequest.of(request);
                    if (head.hasBody()) {
                        throw CanonicalRequest.malformed(
                                "an export's body is its records, and it has another",
                                "Give the request BodyPublishers.noBody().");
                    }
                    Json form = sender.gate().termValue(Fields.KEY, head.measure(outline, Map.of()), intent);
                    return Export.of(head, Rows.read(records), form == null ? Export.NOTHING : Fields.read(form));
                },
                intent);
    }
}
