package dev.holdgate.format.act;

import dev.holdgate.data.Appraisal;
import dev.holdgate.data.Chain;
import dev.holdgate.data.Circumstances;
import dev.holdgate.data.Listing;
import dev.holdgate.data.Naming;
import dev.holdgate.data.User;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.digest.Digest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The later entries of a descriptor's intent. What is absent has no key.
 *
 * <pre>
 * ? 4: agent, ? 5: runtime, ? 6: data-class,
 * ? 7: residency, ? 8: instruction-sources, ? 9: retrieval-sources, ? 10: memory-sources, ? 11: devices,
 * ? 12: user,
 * ? 13: [task, [+ {0: agent, ? 1: destinations, ? 2: purposes, ? 3: data-classes}]],
 * ? 14: [+ [bundle, issuer, key, issued, expiry, [+ [id, model, driver, vbios]]] / [bundle, failure]],
 * ? 15: {+ key =&gt; value}, ? 16: request
 * </pre>
 */
final class CircumstancesCodec {
    private static final int FIRST_NAME = 4;
    private static final int FIRST_LISTING = 7;
    private static final int USER = 12;
    private static final int CHAIN = 13;
    private static final int ATTESTATIONS = 14;
    private static final int LABELS = 15;
    private static final int REQUEST = 16;

    private static final List<Naming> NAMES = List.of(Naming.AGENT, Naming.RUNTIME, Naming.DATA_CLASS);
    private static final List<Listing> LISTINGS = List.of(
            Listing.RESIDENCY,
            Listing.INSTRUCTION_SOURCES,
            Listing.RETRIEVAL_SOURCES,
            Listing.MEMORY_SOURCES,
            Listing.DEVICES);
    private static final List<Chain.Limit> LIMITS =
            List.of(Chain.Limit.DESTINATION, Chain.Limit.PURPOSE, Chain.Limit.DATA_CLASS);

    private CircumstancesCodec() {}

    static int entries(Circumstances of) {
        return of.isNone()
                ? 0
                : of.names().size()
                        + of.listings().size()
                        + (of.user() == null ? 0 : 1)
                        + (of.chain() == null ? 0 : 1)
                        + (of.attestations().isEmpty() ? 0 : 1)
                        + (of.labels().isEmpty() ? 0 : 1)
                        + (of.request() == null ? 0 : 1);
    }

    static void write(CborWriter out, Circumstances of) {
        if (of.isNone()) {
            return;
        }
        for (int i = 0; i < NAMES.size(); i++) {
            out.optionalText(FIRST_NAME + i, of.get(NAMES.get(i)));
        }
        for (int i = 0; i < LISTINGS.size(); i++) {
            optionalNames(out, FIRST_LISTING + i, of.get(LISTINGS.get(i)));
        }
        if (of.user() != null) {
            out.key(USER).text(of.user().name());
        }
        if (of.chain() != null) {
            write(out.key(CHAIN), of.chain());
        }
        if (!of.attestations().isEmpty()) {
            out.key(ATTESTATIONS).array(of.attestations().size());
            of.attestations().forEach(appraisal -> write(out, appraisal));
        }
        if (!of.labels().isEmpty()) {
            out.key(LABELS).map(of.labels().size());
            of.labels().forEach((key, value) -> out.text(key).text(value));
        }
        out.optionalText(REQUEST, of.request());
    }

    private static void optionalNames(CborWriter out, int key, @Nullable List<String> names) {
        if (names != null) {
            out.key(key).texts(names);
        }
    }

    private static void write(CborWriter out, Chain chain) {
        out.array(2).text(chain.task()).array(chain.links().size());
        for (Chain.Link link : chain.links()) {
            out.map(1 + link.scope().size()).key(0).text(link.agent());
            for (int i = 0; i < LIMITS.size(); i++) {
                optionalNames(out, 1 + i, link.scope().get(LIMITS.get(i)));
            }
        }
    }

    private static void write(CborWriter out, Appraisal appraisal) {
        switch (appraisal) {
            case Appraisal.Rejected(String bundle, String reason) ->
                Digest.of(HexFormat.of().parseHex(bundle)).write(out.array(2)).text(reason);
            case Appraisal.Approved approved -> {
                Digest.of(HexFormat.of().parseHex(approved.bundle()))
                        .write(out.array(6))
                        .text(approved.issuer())
                        .text(approved.key());
                out.integer(approved.issuedMillis()).integer(approved.expiryMillis());
                out.array(approved.gpus().size());
                for (Appraisal.Gpu gpu : approved.gpus()) {
                    out.array(4)
                            .text(gpu.id())
                            .text(gpu.model())
                            .text(gpu.driver())
                            .text(gpu.vbios());
                }
            }
        }
    }

    /** Reads the value of one entry. The caller checks that the whole is canonical. */
    static Circumstances read(int key, CborReader in, Circumstances read) throws MalformedCborException {
        if (key < FIRST_NAME || key > REQUEST) {
            throw new MalformedCborException("the intent has an unknown key");
        }
        return switch (key) {
            case USER -> read.with(User.recorded(in.text()));
            case CHAIN -> read.with(readChain(in));
            case ATTESTATIONS -> read.with(list(in, CircumstancesCodec::readAppraisal));
            case LABELS -> readLabels(in, read);
            case REQUEST -> read.withRequest(in.text());
            default ->
                key < FIRST_LISTING
                        ? read.with(NAMES.get(key - FIRST_NAME), in.text())
                        : read.with(LISTINGS.get(key - FIRST_LISTING), in.texts());
        };
    }

    private static Circumstances readLabels(CborReader in, Circumstances before) throws MalformedCborException {
        Circumstances read = before;
        for (int left = in.map(); left > 0; left--) {
            read = read.withLabel(in.text(), in.text());
        }
        return read;
    }

    private static Chain readChain(CborReader in) throws MalformedCborException {
        String task = in.array(2).text();
        int links = in.array();
        Chain chain = null;
        do {
            int entries = in.map();
            String agent = in.key(0).text();
            chain = chain == null ? Chain.of(task, agent) : chain.handedTo(agent);
            for (int i = 1; i < entries; i++) {
                int key = in.smallInteger();
                if (key < 1 || key > LIMITS.size()) {
                    throw new MalformedCborException("a delegation has an unknown key");
                }
                chain = chain.narrowed(LIMITS.get(key - 1), in.texts());
            }
        } while (--links > 0);
        return chain;
    }

    private static Appraisal readAppraisal(CborReader in) throws MalformedCborException {
        int items = in.array();
        String bundle = Digest.read(in).toString();
        return items == 2
                ? new Appraisal.Rejected(bundle, in.text())
                : new Appraisal.Approved(
                        bundle,
                        in.text(),
                        in.text(),
                        in.integer(),
                        in.integer(),
                        list(in, CircumstancesCodec::readGpu),
                        0);
    }

    private static Appraisal.Gpu readGpu(CborReader in) throws MalformedCborException {
        return new Appraisal.Gpu(in.array(4).text(), in.text(), in.text(), in.text());
    }

    private static <T> List<T> list(CborReader in, Element<T> element) throws MalformedCborException {
        List<T> items = new ArrayList<>();
        for (int left = in.array(); left > 0; left--) {
            items.add(element.read(in));
        }
        return items;
    }

    private interface Element<T> {
        T read(CborReader in) throws MalformedCborException;
    }
}
