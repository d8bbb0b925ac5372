package dev.holdgate.format.act;

import dev.holdgate.Custody;
import dev.holdgate.DType;
import dev.holdgate.Intent;
import dev.holdgate.data.Circumstances;
import dev.holdgate.data.ConsequenceClass;
import dev.holdgate.data.Names;
import dev.holdgate.format.cbor.CborReader;
import dev.holdgate.format.cbor.CborWriter;
import dev.holdgate.format.cbor.MalformedCborException;
import dev.holdgate.format.digest.Digest;
import dev.holdgate.format.digest.Measurement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The canonical encoding of a descriptor. An absent value has no key, and an unknown one is {@code undefined}.
 *
 * <pre>
 * descriptor = {
 *   0: 1,                                   ; version
 *   1: [run: bstr .size 16, sequence: uint],
 *   2: {0: to, ? 1: purpose, ? 2: model, ? 3: tenant, ...},    ; the rest is CircumstancesCodec's
 *   3: {0: type, 1: identity, ? 2: jurisdiction} / undefined,
 *   4: class, 5: custody, 6: bytes,
 *   7: {0: digest, ? 1: mantissa-bits} / undefined,
 *   8: {* tstr =&gt; tstr / int / [* int] / undefined},
 * }
 * </pre>
 */
public final class DescriptorCodec {
    private static final int VERSION = 1;
    private static final int FIELDS = 9;

    private static final ThreadLocal<CborWriter> WRITERS = ThreadLocal.withInitial(CborWriter::new);

    private DescriptorCodec() {}

    public static byte[] encode(Descriptor descriptor) {
        CborWriter out = WRITERS.get().reset();
        write(out, descriptor);
        return out.toBytes();
    }

    public static void write(CborWriter out, Descriptor descriptor) {
        Subject subject = descriptor.subject();
        out.map(FIELDS).key(0).integer(VERSION);
        out.key(1).array(2).uuid(descriptor.id().run()).integer(descriptor.id().sequence());
        write(out.key(2), descriptor.intent());
        write(out.key(3), descriptor.endpoint());
        out.key(4).text(subject.consequence().name());
        out.key(5).text(subject.custody().id());
        out.key(6).integer(subject.bytes());
        write(out.key(7), subject.measurement());
        Attributes.of(subject.attributes()).write(out.key(8));
    }

    private static void write(CborWriter out, Intent intent) {
        out.map(1
                + count(intent.purpose())
                + count(intent.model())
                + count(intent.tenant())
                + CircumstancesCodec.entries(intent.circumstances()));
        out.key(0).text(intent.destination());
        out.optionalText(1, intent.purpose().orElse(null));
        out.optionalText(2, intent.model().orElse(null));
        out.optionalText(3, intent.tenant().orElse(null));
        CircumstancesCodec.write(out, intent.circumstances());
    }

    private static int count(Optional<String> value) {
        return value.isPresent() ? 1 : 0;
    }

    private static void write(CborWriter out, @Nullable Endpoint endpoint) {
        if (endpoint == null) {
            out.undefined();
            return;
        }
        out.map(endpoint.jurisdiction() == null ? 2 : 3);
        out.key(0).text(endpoint.type()).key(1).text(endpoint.identity()).optionalText(2, endpoint.jurisdiction());
    }

    private static void write(CborWriter out, @Nullable Measurement measurement) {
        if (measurement == null) {
            out.undefined();
        } else if (measurement.hasPrecision()) {
            measurement.digest().write(out.map(2).key(0)).key(1).integer(measurement.mantissaBits());
        } else {
            measurement.digest().write(out.map(1).key(0));
        }
    }

    /** Reads a descriptor, and refuses any bytes but those that {@link #encode} gives for it. */
    public static Descriptor decode(byte[] encoded) throws MalformedCborException {
        Descriptor descriptor;
        try {
            descriptor = read(new CborReader(encoded));
        } catch (IllegalArgumentException e) {
            throw new MalformedCborException("a value in the descriptor is out of range");
        }
        if (!Arrays.equals(encode(descriptor), encoded)) {
            throw new MalformedCborException("the descriptor is not in its canonical form");
        }
        return descriptor;
    }

    private static Descriptor read(CborReader in) throws MalformedCborException {
        in.refuseOtherVersion((byte) 0).map();
        long version = in.key(0).integer();
        if (version != VERSION) {
            throw new MalformedCborException("descriptor version " + version + " is not supported");
        }
        in.key(1).array(2);
        ActId id = new ActId(in.uuid(), in.unsigned());
        Intent intent = readIntent(in.key(2));
        Endpoint endpoint = in.key(3).skipUndefined() ? null : readEndpoint(in);
        ConsequenceClass consequence = ConsequenceClass.of(in.key(4).text());
        Custody custody = Custody.valueOf(in.key(5).text().toUpperCase(Locale.ROOT));
        long bytes = in.key(6).unsigned();
        Measurement measurement = in.key(7).skipUndefined() ? null : readMeasurement(in);
        return new Descriptor(
                id, intent, endpoint, new Subject(consequence, custody, bytes, measurement, readAttributes(in.key(8))));
    }

    private static Intent readIntent(CborReader in) throws MalformedCborException {
        int entries = in.map();
        String destination = Names.checked("destination", in.key(0).text());
        String purpose = null;
        String model = null;
        String tenant = null;
        Circumstances circumstances = Circumstances.NONE;
        for (int i = 1; i < entries; i++) {
            int key = in.smallInteger();
            switch (key) {
                case 1 -> purpose = Names.checked("purpose", in.text());
                case 2 -> model = Names.checked("model", in.text());
                case 3 -> tenant = Names.checked("tenant", in.text());
                default -> circumstances = CircumstancesCodec.read(key, in, circumstances);
            }
        }
        return Intent.recorded(destination, purpose, model, tenant, circumstances);
    }

    private static Endpoint readEndpoint(CborReader in) throws MalformedCborException {
        int entries = in.map();
        return new Endpoint(
                in.key(0).text(), in.key(1).text(), entries > 2 ? in.key(2).text() : null);
    }

    private static Measurement readMeasurement(CborReader in) throws MalformedCborException {
        int entries = in.map();
        return new Measurement(
                Digest.read(in.key(0)), entries > 1 ? mantissaBits(in.key(1)) : Measurement.NO_PRECISION);
    }

    private static int mantissaBits(CborReader in) throws MalformedCborException {
        long bits = in.unsigned();
        if (bits > DType.F64.fractionBits()) {
            throw new MalformedCborException("no type has so many mantissa bits");
        }
        return (int) bits;
    }

    private static Map<String, Value> readAttributes(CborReader in) throws MalformedCborException {
        Map<String, Value> attributes = new HashMap<>();
        for (int left = in.map(); left > 0; left--) {
            attributes.put(in.text(), readValue(in));
        }
        return attributes;
    }

    private static Value readValue(CborReader in) throws MalformedCborException {
        if (in.skipUndefined()) {
            return Value.UNKNOWN;
        }
        if (in.atText()) {
            return new Value.Text(in.text());
        }
        if (!in.atArray()) {
            return new Value.Whole(in.integer());
        }
        List<Long> numbers = new ArrayList<>();
        for (int left = in.array(); left > 0; left--) {
            numbers.add(in.integer());
        }
        return new Value.Wholes(numbers);
    }
}
